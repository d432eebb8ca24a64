#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// From two gammas: Devroye, "Non-Uniform Random Variate Generation" (1986), section IX.4.
struct Beta {
  Param a;
  Param b;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  std::optional<Distribution> resolve() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
