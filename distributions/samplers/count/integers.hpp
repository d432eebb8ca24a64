#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Lemire, "Fast random integer generation in an interval" (2019).
struct Integers {
  Param low = 0;
  Param high;
  Param endpoint = Param::comptime(0);

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
