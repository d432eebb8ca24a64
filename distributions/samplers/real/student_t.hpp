#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Bailey, "Polar generation of random variates with the t-distribution" (1994), in the form that
/// takes an angle and rejects nothing.
struct StudentT {
  Param df;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
