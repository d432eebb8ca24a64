#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// The greatest logit after Gumbel noise: Yellott, "The relationship between Luce's choice axiom,
/// Thurstone's theory of comparative judgment, and the double exponential distribution" (1977).
struct Categorical {
  using BuiltIn = Categorical;

  Param logits;
  Param temperature = 1;
  Param top_k = Param::comptime(0);
  Param top_p = Param::comptime(1);
  Param min_p = Param::comptime(0);
  Param allowed = Param::comptime(-1);

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
