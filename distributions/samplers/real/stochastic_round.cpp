#include "variate/distributions/samplers/real/stochastic_round.hpp"

#include "variate/distributions/draw/fair_word.hpp"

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

AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine) {
  const Value<u32> word = draw<u32>(sampling::FairWord{}, key, index, engine);
  return stochastic_round(dtype, x, word, index.where);
}

}  // namespace variate
