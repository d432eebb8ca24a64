#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A factor of the covariance times independent normals: Scheuer and Stoller, "On the generation of
/// normal random vectors" (1962).
struct MultivariateNormal {
  using BuiltIn = MultivariateNormal;

  Param mean;
  /// An Array, since it is factored on the host.
  Param cov;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;

  /// Internal: `sum` is the entry's row of the factor times the normals, added from the left.
  template <class Real>
  void store_entry(const Row& row, Value<u32> entry, Value<Real> sum, Value<Real> deviation) const {
    row.store(entry, flush_tiny(fma(sum, deviation, mean[entry].template as<Real>())));
  }
};

}  // namespace variate
