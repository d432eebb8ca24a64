#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Independent normals over their Euclidean norm.
struct Sphere {
  using BuiltIn = Sphere;

  /// A number on the host, since it is the length of the output's last axis.
  Param d;

  static Description describe();

  template <class Real>
  void fill_row(const Row& row) const;
};

}  // namespace variate
