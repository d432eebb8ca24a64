#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate {

/// The derivative of a distribution's values with respect to one parameter, which is a distribution
/// too. Under the same key and options, each of its elements is the derivative of that element.
/// Throws an InputError if there is no unbiased rule, at the latest when it is first sampled.
Distribution derivative(const Distribution& distribution, std::string_view param);

namespace sampling {

/// Internal: what `derivative` and the frameworks' gradients are made of.
struct Derivative {
  /// It has those of the original's parameters that it reads. If there is room, `factor` follows.
  const Family& family;
  /// Whether it is 1 everywhere, as for a location.
  bool is_one = false;
};

/// Internal: the name of the parameter that multiplies a derivative, which saves a backward pass a
/// kernel.
inline constexpr std::string_view derivative_factor = "derivative_factor";

/// Internal. Those of vectors are not elementwise, so they need more than this: for `dirichlet` it
/// gives the derivative of the logarithm of each entry's gamma variate.
const Derivative& derivative_of(const Family& family, std::size_t place);

}  // namespace sampling
}  // namespace variate
