#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By conditional hypergeometrics: each colour against all later ones, in what is left of the
/// sample.
struct MultivariateHypergeometric {
  using BuiltIn = MultivariateHypergeometric;

  Param colors;
  Param nsample;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
