#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Bartlett's decomposition: (F A) (F A)^T, where F is a factor of the scale, and A is triangular,
/// with normals below its diagonal and roots of chi-squares on it.
struct Wishart {
  using BuiltIn = Wishart;

  Param df;
  /// An Array, since it is factored on the host.
  Param scale;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
