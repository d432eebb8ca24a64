#pragma once

#include <algorithm>
#include <limits>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/permuted.hpp"

namespace variate {

/// Element i is coordinate i % d of the point i / d, and is computed alone. Each column of each n
/// points takes its strata from a permutation of its own.
struct LatinHypercube {
  using BuiltIn = LatinHypercube;

  Param n;
  Param d = 1;

  static Description describe() {
    static constexpr Range length{"a whole number from 1 to 2^32", 1, 0x1p32, false,
                                  Range::Kind::whole};
    return {.name = "latin_hypercube",
            .params = {{"n", &LatinHypercube::n, length, "the points of a design"},
                       {"d", &LatinHypercube::d, length, "the coordinates of a point"}},
            .summary = "n points that have one value in each n-th of every axis",
            .support = "[0, 1), with one value in each stratum also after rounding to the dtype",
            .method = "a permutation of the strata for each column, and a uniform within each",
            .limits =
                "n is at most 2^8 in bf16, 2^11 in f16 and 2^24 in f32. A new design starts after "
                "every n points. The engine cannot be quasi-random.",
            .length_param = "n",
            .width_param = "d",
            .example = "n=100"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    // Below 1, a dtype has as many even steps as it has whole numbers above it.
    const auto of = sampling::DoubleFloat<Real>::of;
    constraints.require_of_dtype(!(of(greatest_whole(constraints.dtype())) < of(n)),
                                 "{dtype} is too coarse to have a value in each of {n} strata");
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    constexpr u64 steps = u64{1} << std::numeric_limits<Real>::digits;
    const Value<u64> strata =
        min(max(n.as<u64>(), 1), std::min(steps, u64{1} << 32)).named("strata");
    const Value<u64> width = min(max(d.as<u64>(), 1), u64{1} << 32).named("width");
    const auto [point, column] = sampling::divide(draws.index(), width);
    const auto [design, start] = sampling::divide(point, strata);
    const Value<u64> stratum =
        sampling::permuted(draws.key(), strata, design * width + column, start).named("stratum");

    // In whole steps, a stratum starts at stratum * steps / strata, rounded up.
    const auto [each, spare] = sampling::divide(steps, strata);
    const auto [extra, carried] = sampling::divide(stratum * spare + (strata - 1), strata);
    const auto first = cast<WordOf<Real>>(stratum * each + extra);
    const auto count = cast<WordOf<Real>>(each + cast<u64>(carried + spare >= strata));
    const Value<Real> x = cast<Real>(first + mul_hi(draws[0], count)) * (1.0 / steps);
    if (!is_half(draws.dtype())) {
      return x;
    }
    const Value<Real> least =
        0 - sampling::floor_in(draws.dtype(), cast<Real>(first) * (-1.0 / steps));
    return max(sampling::floor_in(draws.dtype(), x), least);
  }
};

}  // namespace variate
