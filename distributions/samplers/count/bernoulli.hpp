#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Bernoulli {
  using BuiltIn = Bernoulli;

  Param p = 0.5;

  static Description describe() {
    return {.name = "bernoulli",
            .params = {{"p", &Bernoulli::p, range::probability, "the probability of 1"}},
            .summary = "a biased coin",
            .support = "0 and 1",
            .method = "16 bits are compared with p, and 47 more on a tie",
            .limits = "p is resolved to 2^-63, near 0 and near 1 alike.",
            .output = Output::flag,
            .own_bits = [](DType /*dtype*/) { return 16; },
            .example = "p=0.3"};
  }

  Value<bool> operator()(const AnyDraws& draws) const {
    const AnyDraws::Loan loan(draws);
    if (draws.is_quasi()) {
      return (draws.word64(0) >> 1) < p.fraction();
    }
    const Value<u32> threshold = cast<u32>(p.fraction() >> 47).named("threshold");
    const Value<u32> coin = draws.word32(0) >> 16;
    Var<bool> is_one(coin < threshold, "is_one");
    draws.rarely(coin == threshold, [&] { is_one = draws.word64(1) < (p.fraction() << 17); });
    return is_one;
  }
};

}  // namespace variate
