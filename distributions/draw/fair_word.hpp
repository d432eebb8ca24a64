#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate::sampling {

/// The word that a sampler gets. Unlike `bits`, it takes every value alike from any engine.
struct FairWord {
  static Description describe() { return {.name = "fair_word", .output = Output::count}; }

  template <class Real>
  Value<WordOf<Real>> operator()(const Draws<Real>& draws) const {
    return draws[0];
  }
};

}  // namespace variate::sampling
