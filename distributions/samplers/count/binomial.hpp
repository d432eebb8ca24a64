#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_method.hpp"

namespace variate {

/// The rarer outcome is counted: by sequential search below a mean of 16, and from there as in
/// Hörmann, "The generation of binomial random variates" (1993).
struct Binomial {
  Param n;
  Param p;
  Param method = CountMethod::direct;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;
  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
