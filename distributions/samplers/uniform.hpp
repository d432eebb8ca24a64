#pragma once

#include "variate/distributions/sampler.hpp"

namespace variate {

struct Uniform {
  Param low = 0;
  Param high = 1;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
