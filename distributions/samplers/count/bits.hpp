#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Bits {
  using BuiltIn = Bits;

  static Description describe() {
    return {.name = "bits",
            .summary = "the engine's own sequence",
            .support = "every value of the dtype",
            .method = "the sequence's bytes, little-endian, cut into elements",
            .output = Output::word,
            .own_bits = bits_of};
  }

  template <class Real>
  Value<WordOf<Real>> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    return draws[0] >> (8 * sizeof(Real) - bits_of(draws.dtype()));
  }
};

}  // namespace variate
