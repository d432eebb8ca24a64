#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// The ratio of two gammas, each over its mean:
/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct F {
  Param dfnum;
  Param dfden;

  static Description describe();
  void check(DType dtype) const;
  Spread spread() const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
