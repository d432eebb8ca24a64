#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Efraimidis and Spirakis, "Weighted random sampling with a reservoir" (2006).
struct Choice {
  using BuiltIn = Choice;

  Param p;

  static Description describe();
  void check(DType dtype) const;

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
