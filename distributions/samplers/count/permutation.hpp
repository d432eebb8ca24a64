#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/permuted.hpp"

namespace variate {

/// Element i is place i % n of the permutation number i / n, and is computed alone.
///
/// Up to n = 16 it follows one entry through the shuffle of Fisher and Yates. Beyond that it is a
/// Feistel network on a rectangle, with cycle walking, as in Black and Rogaway, "Ciphers with
/// arbitrary finite domains" (2002).
struct Permutation {
  using BuiltIn = Permutation;

  Param n;

  static Description describe() {
    static constexpr Range length{"a whole number from 1 to 2^63", 1, 0x1p63, false,
                                  Range::Kind::whole};
    return {.name = "permutation",
            .params = {{"n", &Permutation::n, length, "how many numbers are put in order"}},
            .summary = "0 to n - 1 in a random order, and a new order after every n values",
            .support = "whole numbers from 0 to n - 1",
            .method =
                "the Fisher-Yates shuffle up to n = 16, then a Feistel network of 24 rounds, "
                "or 12 beyond n = 4,096, with cycle walking",
            .limits =
                "Up to n = 16 all orders are equally likely, to a part in 2^39. Beyond that "
                "each is one of 2^128. The engine plays no part, and cannot be quasi-random.",
            .output = Output::count,
            .own_bits = [](DType /*dtype*/) { return 32; },
            .length_param = "n",
            .example = "n=10000000"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const auto of = sampling::DoubleFloat<Real>::of;
    sampling::require_counts(constraints, !(of(greatest_whole(constraints.dtype()) + 1) < of(n)));
  }

  Attempt operator()(const AnyDraws& draws) const {
    const Value<u64> size = min(max(n.as<u64>(), 1), u64{1} << 63).named("size");
    const auto [number, start] = sampling::divide(draws.index(), size);
    const Value<u64> place =
        sampling::permuted(draws.key(), size, number.named("number"), start.named("start"));
    return {cast(size_of(draws.dtype()) == 8 ? DType::u64 : DType::u32, place)};
  }
};

}  // namespace variate
