#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Even steps from `low` toward `high`.
struct Uniform {
  Param low = 0;
  Param high = 1;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
