#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A Poisson whose mean is a gamma (Devroye, "Non-Uniform Random Variate Generation", 1986, X.4).
struct NegativeBinomial {
  Param n;
  Param p;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
