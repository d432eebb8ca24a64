#include "variate/distributions/samplers/real/stochastic_round.hpp"

#include "variate/distributions/draw/fair_word.hpp"
#include "variate/ir/core/half.hpp"

namespace variate {
namespace {

constexpr u32 f32_infinity = ir::FloatFormat<float>::infinity;

// Both work on bits alone, so a subnormal x is the same on every device.

Value<u32> round_to_bf16(Value<u32> bits, Value<u32> word) {
  const Value<bool> is_nan = (bits & 0x7fffffff) > f32_infinity;
  return select(is_nan, 0x7fc0, (bits + (word >> 16)) >> 16);
}

template <DType dtype>
Value<u32> to_short_exponent(Value<u32> bits, Value<u32> word) {
  const ir::NarrowFormat format(dtype);
  const u32 lost = 23 - format.mantissa_width;
  const Value<u32> magnitude = (bits & 0x7fffffff).named("magnitude");
  const Value<u32> exponent = (magnitude >> 23).named("exponent");
  const Value<u32> normal =
      min((magnitude - (format.bias_gap << 23) + (word >> (32 - lost))) >> lost, format.overflow);

  // A subnormal counts units of the least one. The fraction of a unit is kept to 32 bits.
  const Value<u32> significand = ((magnitude & 0x7fffff) | 0x800000).named("significand");
  const Value<u32> shift = (format.bias_gap + lost + 1 - exponent).named("shift");
  const Value<u32> fraction =
      select(shift <= 32, significand << (32 - shift), significand >> min(shift - 32, 31));
  const Value<u32> subnormal = (significand >> min(shift, 31)) + cast<u32>(word > ~fraction);

  const Value<u32> sign = (bits >> (32 - format.width)) & (1U << (format.width - 1));
  const Value<u32> number = sign | select(exponent > format.bias_gap, normal, subnormal);
  return select(magnitude > f32_infinity, format.nan, number);
}

}  // namespace

AnyValue stochastic_round(DType dtype, Value<float> x, Value<u32> word, SourceLine where) {
  if (!is_narrow_float(dtype)) {
    throw KernelError(where, "stochastic_round gives f16, bf16, e4m3 or e5m2, not " +
                                 std::string(name_of(dtype)));
  }
  const FunctionHeader header{.name = "stochastic_round_" + std::string(name_of(dtype)),
                              .inputs = {"bits", "word"},
                              .where = where};
  const auto& round = dtype == DType::bf16   ? round_to_bf16
                      : dtype == DType::f16  ? to_short_exponent<DType::f16>
                      : dtype == DType::e4m3 ? to_short_exponent<DType::e4m3>
                                             : to_short_exponent<DType::e5m2>;
  return bit_cast(dtype, cast(unsigned_like(dtype), call(header, round, bit_cast<u32>(x), word)));
}

AnyValue stochastic_round(DType dtype, Value<float> x, const KeyArg& key, const Index& index,
                          EngineRef engine) {
  const Value<u32> word = draw<u32>(sampling::FairWord{}, key, index, engine);
  return stochastic_round(dtype, x, word, index.where);
}

}  // namespace variate
