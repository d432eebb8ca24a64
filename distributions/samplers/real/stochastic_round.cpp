#include "variate/distributions/samplers/real/stochastic_round.hpp"

#include <cmath>

#include "variate/ir/math/float_format.hpp"

namespace variate {
namespace {

constexpr u32 f32_infinity = ir::FloatFormat<float>::infinity;

// Both work on bits alone, so a subnormal x is the same on every device.

Value<u32> to_bf16(Value<u32> bits, Value<u32> word) {
  const Value<bool> is_nan = (bits & 0x7fffffff) > f32_infinity;
  return select(is_nan, 0x7fc0, (bits + (word >> 16)) >> 16);
}

Value<u32> to_f16(Value<u32> bits, Value<u32> word) {
  constexpr u32 bias_gap = 127 - 15;
  const Value<u32> magnitude = (bits & 0x7fffffff).named("magnitude");
  const Value<u32> exponent = (magnitude >> 23).named("exponent");
  const Value<u32> normal = min((magnitude - (bias_gap << 23) + (word >> 19)) >> 13, 0x7c00);

  // A subnormal f16 counts units of 2^-24. The fraction of a unit is kept to 32 bits.
  const Value<u32> significand = ((magnitude & 0x7fffff) | 0x800000).named("significand");
  const Value<u32> shift = (bias_gap + 14 - exponent).named("shift");
  const Value<u32> fraction =
      select(shift <= 32, significand << (32 - shift), significand >> min(shift - 32, 31));
  const Value<u32> subnormal = (significand >> min(shift, 31)) + cast<u32>(word > ~fraction);

  const Value<u32> number =
      ((bits >> 16) & 0x8000) | select(exponent > bias_gap, normal, subnormal);
  return select(magnitude > f32_infinity, 0x7e00, number);
}

}  // namespace

AnyValue stochastic_round(DType dtype, Value<float> x, Value<u32> word, SourceLine where) {
  if (!is_half(dtype)) {
    throw KernelError(where,
                      "stochastic_round gives f16 or bf16, not " + std::string(name_of(dtype)));
  }
  const FunctionHeader header{.name = "stochastic_round_" + std::string(name_of(dtype)),
                              .inputs = {"bits", "word"},
                              .where = where};
  const Value<u32> rounded =
      call(header, dtype == DType::f16 ? to_f16 : to_bf16, bit_cast<u32>(x), word);
  return bit_cast(dtype, cast<u16>(rounded));
}

Description StochasticRound::describe() {
  static constexpr Range any{.text = "a number, an infinity or NaN",
                             .low = -range::infinity,
                             .high = range::infinity,
                             .takes_nan = true};
  return {.name = "stochastic_round",
          .params = {{"x", &StochasticRound::x, any, "the number to round"}},
          .summary = "a number rounded up or down at random, with no bias",
          .support = "the dtype's two neighbours of x",
          .method =
              "a word is added to the bits that the dtype lacks, and its carry rounds away from 0",
          .limits =
              "for f16 and bf16, x is first rounded to f32; as a parameter, it is +0 below 2^-125",
          .yields_infinity = true,
          .example = "x=1024.25"};
}

void StochasticRound::check(DType dtype) const {
  if (std::isfinite(x.number())) {
    require_room(dtype, 1, std::abs(x.number()));
  }
}

template <class Real>
Attempt StochasticRound::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  if constexpr (std::same_as<Real, float>) {
    if (is_half(draws.dtype())) {
      return {stochastic_round(draws.dtype(), x.as<float>(), draws[0])};
    }
  }
  using Word = WordOf<Real>;
  const Value<Real> nearest = x.as<Real>();
  const Value<Real> rest = x.lifted_rest<Real>();
  const Value<Real> lift = select(abs(nearest) < 1, Value<Real>(sampling::rest_lift<Real>), 1);
  const Value<Word> bits = bit_cast<Word>(nearest);
  const Value<Real> other = bit_cast<Real>(select((rest > 0) == (nearest > 0), bits + 1, bits - 1));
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

template Attempt StochasticRound::operator()(const Draws<float>&) const;
template Attempt StochasticRound::operator()(const Draws<double>&) const;

}  // namespace variate
