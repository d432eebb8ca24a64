#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By conditional binomials: Davis, "The computer generation of multinomial random variates"
/// (1993).
struct Multinomial {
  using BuiltIn = Multinomial;

  Param n;
  Param pvals;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
