#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Element i is place i % n of the permutation number i / n, and is computed alone.
///
/// Up to n = 16 it follows one entry through the shuffle of Fisher and Yates. Beyond that it is a
/// Feistel network on a rectangle, with cycle walking, as in Black and Rogaway, "Ciphers with
/// arbitrary finite domains" (2002).
struct Permutation {
  Param n;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
