#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// As in NumPy this is Lomax's form, which starts at 0: add 1 for the classical one.
/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Pareto {
  Param a;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const { return {0, 1 / a.number()}; }
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
