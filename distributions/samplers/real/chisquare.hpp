#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A gamma of shape df / 2 and scale 2:
/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct Chisquare {
  Param df;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
