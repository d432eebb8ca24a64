#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// A random sign.
struct Rademacher {
  using BuiltIn = Rademacher;

  static Description describe() {
    return {.name = "rademacher",
            .summary = "a random sign",
            .support = "-1 and 1",
            .method = "the top bit of 8",
            .output = Output::sign,
            .own_bits = [](DType /*dtype*/) { return 8; }};
  }

  Value<i32> operator()(const AnyDraws& draws) const {
    const AnyDraws::Loan loan(draws);
    return (bit_cast<i32>(~draws.word32(0)) >> 31) | 1;
  }
};

}  // namespace variate
