#include "variate/codegen/legalize/emulation/half.hpp"

#include "variate/ir/front/function.hpp"

namespace variate::codegen {
namespace {

using Word = Value<u32>;

constexpr u32 f32_infinity = 0x7f800000;
constexpr u32 f16_infinity = 0x7c00;
constexpr u32 f16_smallest_normal = 0x400;
constexpr u32 f16_nan = 0x7e00;
constexpr u32 bf16_nan = 0x7fc0;
constexpr u32 bias_gap = 127 - 15;

Word shift_right_to_even(Word bits, Word count) {
  const Word just_under_half = (Word(1) << (count - 1)) - 1;
  const Word odd = (bits >> count) & 1;
  return (bits + just_under_half + odd) >> count;
}

Word f16_bits(Value<float> x) {
  const Word bits = bit_cast<u32>(x);
  const Word magnitude = bits & 0x7fffffff;
  const Word exponent = magnitude >> 23;
  const Word normal = min(shift_right_to_even(magnitude - (bias_gap << 23), 13), f16_infinity);
  // A shift of 25 leaves nothing of a 24-bit significand, even after rounding.
  const Word significand = (magnitude & 0x7fffff) | 0x800000;
  const Word subnormal = shift_right_to_even(significand, min(bias_gap + 14 - exponent, 25));
  const Word number = select(exponent > bias_gap, normal, subnormal);
  return ((bits >> 16) & 0x8000) | select(magnitude > f32_infinity, f16_nan, number);
}

Word bf16_bits(Value<float> x) {
  const Word bits = bit_cast<u32>(x);
  const Value<bool> is_nan = bit_cast<i32>(bits & 0x7fffffff) > f32_infinity;
  return select(is_nan, bf16_nan, shift_right_to_even(bits, 16));
}

Value<float> f16_value(Word bits) {
  const Word magnitude = bits & 0x7fff;
  const Word normal = (magnitude << 13) + (bias_gap << 23);
  const Word subnormal = bit_cast<u32>(cast<float>(magnitude) * 0x1p-24F);
  const Word finite = select(magnitude < f16_smallest_normal, subnormal, normal);
  const Word positive = select(magnitude < f16_infinity, finite, normal | f32_infinity);
  return bit_cast<float>(positive | ((bits & 0x8000) << 16));
}

}  // namespace

Value<u16> round_to_f16(Value<float> x) {
  return cast<u16>(call({"round_to_f16", {"x"}}, f16_bits, x));
}

Value<u16> round_to_bf16(Value<float> x) {
  return cast<u16>(call({"round_to_bf16", {"x"}}, bf16_bits, x));
}

Value<float> widen_f16(Value<u16> bits) {
  return call({"widen_f16", {"bits"}}, f16_value, cast<u32>(bits));
}

Value<float> widen_bf16(Value<u16> bits) {
  return bit_cast<float>(cast<u32>(bits) << 16);
}

}  // namespace variate::codegen
