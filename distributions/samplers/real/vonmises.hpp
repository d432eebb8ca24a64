#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Von Neumann's rejection: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.3.
/// Best and Fisher's envelope turns down a third of its candidates at a large kappa, and needs an
/// arc cosine. The normal one here turns down almost none there.
struct Vonmises {
  Param mu;
  Param kappa;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
