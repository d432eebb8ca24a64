#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A vector x of density exp(-|x|^p) in each entry, over the p-th root of an exponential plus the
/// sum of |x|^p. The method is that of Barthe, Guédon, Mendelson and Naor, as in JAX.
struct Ball {
  using BuiltIn = Ball;

  /// A number on the host, since it is the length of the output's last axis.
  Param d;
  Param p = 2;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
