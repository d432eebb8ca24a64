#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate::sampling {

/// Yields a word as samplers see it. Unlike that of `bits`, it is uniform with every engine.
struct FairWord {
  static Description describe() { return {.name = "fair_word", .output = Output::count}; }

  template <class Real>
  Value<WordOf<Real>> operator()(const Draws<Real>& draws) const {
    return draws[0];
  }
};

}  // namespace variate::sampling
