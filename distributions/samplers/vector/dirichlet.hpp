#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Gammas over their sum: Devroye, "Non-Uniform Random Variate Generation" (1986), section XI.4.
struct Dirichlet {
  using BuiltIn = Dirichlet;

  Param alpha;

  static Description describe();
  void check(DType dtype) const;
  std::optional<Distribution> resolve() const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
