#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A normal that is kept from `low` to `high`, which are in the value's own units.
/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct TruncatedNormal {
  Param loc = 0;
  Param scale = 1;
  Param low;
  Param high;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
