#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Gumbel {
  Param loc = 0;
  Param scale = 1;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const { return {loc.number(), scale.number()}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
