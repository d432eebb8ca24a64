#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// The whole part of an exponential (Devroye, "Non-Uniform Random Variate Generation", 1986, X.2).
///
/// For a small p a float is too coarse to reach every count. But the quotient and the remainder of
/// a geometric by 2^j are independent: one is geometric too, and the other is almost uniform.
struct Geometric {
  Param p;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
