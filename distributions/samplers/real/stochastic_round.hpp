#pragma once

#include <cmath>

#include "variate/distributions/draw/draw.hpp"
#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Rounds x to f16, bf16, e4m3 or e5m2 at random, away from 0 with the probability that makes the
/// mean x. That probability is exact, except far below the least subnormal, where it is cut to 32
/// bits. Zeros and infinities stay as they are, and NaN gives the quiet one. Past the greatest
/// finite value, infinity stands in for the next. e4m3 has no infinity, and gives NaN in its place.
AnyValue stochastic_round(DType dtype, Value<float> x, Value<u32> word,
                          SourceLine where = SourceLine::here());

template <Scalar Narrow>
Value<Narrow> stochastic_round(Value<float> x, Value<u32> word,
                               SourceLine where = SourceLine::here()) {
  return Value<Narrow>(stochastic_round(dtype_of<Narrow>(), x, word, where));
}

/// `stochastic_round` with the word that a fill of StochasticRound has at that index.
AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine = {});

template <Scalar Narrow>
Value<Narrow> stochastic_round(Value<float> x, const KeyArg& key, const Index& index,
                               EngineRef engine = {}) {
  return Value<Narrow>(stochastic_round(dtype_of<Narrow>(), x, key, index, engine));
}

/// `x` rounded to one of its two neighbours in the dtype, with the odds that make its mean `x`.
/// Croci, Fasi, Higham, Mary and Mikaitis, "Stochastic rounding: implementation, error analysis and
/// applications" (2022).
struct StochasticRound {
  using BuiltIn = StochasticRound;

  Param x;

  static Description describe() {
    static constexpr Range any{.text = "a number, an infinity or NaN",
                               .low = -range::infinity,
                               .high = range::infinity,
                               .takes_nan = true};
    return {
        .name = "stochastic_round",
        .params = {{"x", &StochasticRound::x, any, "the number to round"}},
        .summary = "a number rounded up or down at random, with no bias",
        .support = "the dtype's two neighbours of x",
        .method =
            "a word is added to the bits that the dtype lacks, and its carry rounds away from 0",
        .limits =
            "for 16 bits or fewer, x is first rounded to f32; as a parameter, it is +0 below "
            "2^-125",
        .yields_infinity = true,
        .example = "x=1024.25",
        .yields_fp8 = true};
  }

  void constrain(const AnyConstraints& constraints) const {
    constraints.require_reach([&] {
      const Value<double> size = abs(x.as<double>());
      return select(size < range::infinity, size, 0);
    });
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    if constexpr (std::same_as<Real, float>) {
      if (is_narrow_float(draws.dtype())) {
        return {stochastic_round(draws.dtype(), x.as<float>(), draws[0])};
      }
    }
    using Word = WordOf<Real>;
    const Value<Real> nearest = x.as<Real>();
    const Value<Real> rest = x.lifted_rest<Real>();
    const Value<Real> lift = select(abs(nearest) < 1, Value<Real>(sampling::rest_lift<Real>), 1);
    const Value<Word> bits = bit_cast<Word>(nearest);
    const Value<Real> other =
        bit_cast<Real>(select((rest > 0) == (nearest > 0), bits + 1, bits - 1));
    const Value<Real> gap = other * lift - nearest * lift;
    const Value<Word> odds = cast<Word>(rest / gap * std::ldexp(1.0, 8 * sizeof(Real)));
    const Value<bool> is_between = rest != 0 && nearest != 0;
    const Value<Real> rounded =
        select(is_between && select(rest > 0, ~draws[0], draws[0]) < odds, other, nearest);
    // Devices differ on a NaN's bits.
    using Format = ir::FloatFormat<Real>;
    const Value<bool> is_nan = (bits & ~Format::sign) > Format::infinity;
    return {bit_cast<Real>(select(is_nan, Format::quiet_nan, bit_cast<Word>(rounded)))};
  }
};

}  // namespace variate
