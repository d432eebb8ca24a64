#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Michael, Schucany and Haas, "Generating random variates using transformations with multiple
/// roots" (1976).
struct Wald {
  Param mean;
  Param scale;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
