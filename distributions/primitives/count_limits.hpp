#pragma once

#include <cmath>

#include "variate/distributions/primitives/double_float.hpp"

namespace variate {

// Counts are never rounded, so a float holds them only as far as it holds every whole number.

Number least_whole(DType dtype);
Number greatest_whole(DType dtype);

/// Throws an InputError that names a dtype that would do, unless `dtype` holds all of these.
void require_whole_numbers(DType dtype, Number least, Number most);

/// Values that are less likely than e^-45, or 3e-20, need no room in the dtype.
inline constexpr double negligible_log_chance = 45;

/// What a Poisson or a binomial count passes with negligible chance, by Bernstein's inequality.
/// `Real` is a Number on the host and a Value in a kernel.
template <class Real>
Real count_reach(Real mean, Real variance) {
  using std::sqrt;
  constexpr double third = negligible_log_chance / 3;
  return mean + third + sqrt(third * third + 2 * negligible_log_chance * variance);
}

/// Whether the dtype holds `count_reach`. Near its end, a mean needs all its digits.
template <class Real>
Value<bool> holds_count_reach(DType dtype, const DoubleFloat<Real>& mean, Value<Real> variance) {
  const auto end = DoubleFloat<Real>::of(greatest_whole(dtype) + 1);
  // A little less than the host asks for, so that rounding never marks what it takes.
  const Value<Real> margin = 0.999 * count_reach(Value<Real>(0), variance);
  return (end.head - mean.head) + (end.rest - mean.rest) > margin;
}

}  // namespace variate
