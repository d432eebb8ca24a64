#pragma once

#include "variate/distributions/draw/line_sampler.hpp"

namespace variate::sampling {

/// What `draw` and a RandomStream share: a distribution that is checked and resolved, with its
/// parameters at hand in the kernel being traced.
struct KernelDraw {
  /// Bad input throws a KernelError that blames `where`.
  static KernelDraw of(const Distribution& distribution, DType dtype, const Engine& engine,
                       SourceLine where);

  AnyValue sample(const KeyArg& key, const LinePlace& line) const;

  LineSampler sampler;
  ElementInputs inputs;
};

}  // namespace variate::sampling
