#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Weibull {
  Param a;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
