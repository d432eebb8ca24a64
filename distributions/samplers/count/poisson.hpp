#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_method.hpp"

namespace variate {

/// Sequential search below a mean of 16. From there Hörmann, "The transformed rejection method for
/// generating Poisson random variables" (1993), with the hat that binomials use.
struct Poisson {
  Param lam = 1;
  Param method = CountMethod::direct;

  static Description describe();
  void check(DType dtype) const;
  template <class Real>
  Value<bool> is_valid(DType dtype) const;
  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const;
};

}  // namespace variate
