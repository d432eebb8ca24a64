#include "variate/codegen/legalize/emulation/half.hpp"

#include "variate/ir/core/half.hpp"
#include "variate/ir/front/function.hpp"

namespace variate::codegen {
namespace {

using Word = Value<u32>;

constexpr u32 f32_infinity = 0x7f800000;
constexpr u32 bf16_nan = 0x7fc0;

Word shift_right_to_even(Word bits, Word count) {
  const Word just_under_half = (Word(1) << (count - 1)) - 1;
  const Word odd = (bits >> count) & 1;
  return (bits + just_under_half + odd) >> count;
}

template <DType dtype>
Word narrow_bits(Value<float> x) {
  const ir::NarrowFormat format(dtype);
  const u32 lost = 23 - format.mantissa_width;
  const Word bits = bit_cast<u32>(x);
  const Word magnitude = bits & 0x7fffffff;
  const Word exponent = magnitude >> 23;
  const Word normal =
      min(shift_right_to_even(magnitude - (format.bias_gap << 23), lost), format.overflow);
  // A shift of 25 leaves nothing of a 24-bit significand, even after rounding.
  const Word significand = (magnitude & 0x7fffff) | 0x800000;
  const Word subnormal =
      shift_right_to_even(significand, min(format.bias_gap + lost + 1 - exponent, 25));
  const Word number = select(exponent > format.bias_gap, normal, subnormal);
  const Word sign = (bits >> (32 - format.width)) & (1U << (format.width - 1));
  return sign | select(magnitude > f32_infinity, format.nan, number);
}

Word bf16_bits(Value<float> x) {
  const Word bits = bit_cast<u32>(x);
  const Value<bool> is_nan = bit_cast<i32>(bits & 0x7fffffff) > f32_infinity;
  return select(is_nan, bf16_nan, shift_right_to_even(bits, 16));
}

template <DType dtype>
Value<float> narrow_value(Word bits) {
  const ir::NarrowFormat format(dtype);
  const u32 sign = 1U << (format.width - 1);
  const Word magnitude = bits & (sign - 1);
  const Word normal = (magnitude << (23 - format.mantissa_width)) + (format.bias_gap << 23);
  const Word subnormal = bit_cast<u32>(cast<float>(magnitude) * format.least_subnormal());
  const Word finite = select(magnitude < (1U << format.mantissa_width), subnormal, normal);
  const Word positive = select(magnitude < format.overflow, finite, normal | f32_infinity);
  return bit_cast<float>(positive | ((bits & sign) << (32 - format.width)));
}

}  // namespace

AnyValue round_to_narrow(DType to, Value<float> x) {
  const auto& round = to == DType::bf16   ? bf16_bits
                      : to == DType::f16  ? narrow_bits<DType::f16>
                      : to == DType::e4m3 ? narrow_bits<DType::e4m3>
                                          : narrow_bits<DType::e5m2>;
  const Word bits = call({"round_to_" + std::string(name_of(to)), {"x"}}, round, x);
  return bit_cast(to, cast(unsigned_like(to), bits));
}

Value<float> widen_narrow(AnyValue x) {
  const DType from = x.type().scalar;
  const Word bits = cast<u32>(bit_cast(unsigned_like(from), x));
  if (from == DType::bf16) {
    return bit_cast<float>(bits << 16);
  }
  const auto& widen = from == DType::f16    ? narrow_value<DType::f16>
                      : from == DType::e4m3 ? narrow_value<DType::e4m3>
                                            : narrow_value<DType::e5m2>;
  return call({"widen_" + std::string(name_of(from)), {"bits"}}, widen, bits);
}

}  // namespace variate::codegen
