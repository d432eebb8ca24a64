#include "variate/ir/core/half.hpp"

#include <algorithm>
#include <bit>

namespace variate {
namespace ir {
namespace {

constexpr u32 f32_infinity = 0x7f800000;

u32 shift_right_to_even(u32 bits, u32 count) {
  const u32 just_under_half = (1U << (count - 1)) - 1;
  const u32 odd = (bits >> count) & 1;
  return (bits + just_under_half + odd) >> count;
}

u32 narrow_magnitude(const NarrowFormat& format, u32 magnitude) {
  if (magnitude > f32_infinity) {
    return format.nan;
  }
  const u32 exponent = magnitude >> 23;
  const u32 lost = 23 - format.mantissa_width;
  if (exponent > format.bias_gap) {
    return std::min(shift_right_to_even(magnitude - (format.bias_gap << 23), lost),
                    format.overflow);
  }
  const u32 significand = (magnitude & 0x7fffff) | 0x800000;
  return shift_right_to_even(significand, std::min(lost + 1 + format.bias_gap - exponent, 25U));
}

}  // namespace

NarrowFormat::NarrowFormat(DType dtype)
    : width(bits_of(dtype)),
      mantissa_width(dtype == DType::e4m3 ? 3 : width - 6),
      bias_gap(dtype == DType::e4m3 ? 127 - 7 : 127 - 15),
      overflow(dtype == DType::e4m3 ? 0x7f : 31U << mantissa_width),
      nan(overflow | 1U << (mantissa_width - 1)) {}

float NarrowFormat::least_subnormal() const {
  return std::bit_cast<float>((bias_gap + 1 - mantissa_width) << 23);
}

u32 narrow_bits(DType dtype, float value) {
  const auto bits = std::bit_cast<u32>(value);
  const u32 magnitude = bits & 0x7fffffff;
  if (dtype == DType::bf16) {
    return magnitude > f32_infinity ? (bits >> 16) | 0x40 : shift_right_to_even(bits, 16);
  }
  const NarrowFormat format(dtype);
  return (bits >> 31) << (format.width - 1) | narrow_magnitude(format, magnitude);
}

float widen(DType dtype, u32 bits) {
  if (dtype == DType::bf16) {
    return std::bit_cast<float>(bits << 16);
  }
  const NarrowFormat format(dtype);
  const u32 sign = bits >> (format.width - 1);
  const u32 magnitude = bits - (sign << (format.width - 1));
  u32 wide = (magnitude << (23 - format.mantissa_width)) + (format.bias_gap << 23);
  if (magnitude >= format.overflow) {
    wide |= f32_infinity;
  } else if (magnitude >> format.mantissa_width == 0) {
    wide = std::bit_cast<u32>(static_cast<float>(magnitude) * format.least_subnormal());
  }
  return std::bit_cast<float>(wide | sign << 31);
}

}  // namespace ir

f16 to_f16(float value) {
  return {static_cast<u16>(ir::narrow_bits(DType::f16, value))};
}

bf16 to_bf16(float value) {
  return {static_cast<u16>(ir::narrow_bits(DType::bf16, value))};
}

e4m3 to_e4m3(float value) {
  return {static_cast<u8>(ir::narrow_bits(DType::e4m3, value))};
}

e5m2 to_e5m2(float value) {
  return {static_cast<u8>(ir::narrow_bits(DType::e5m2, value))};
}

float to_float(f16 value) {
  return ir::widen(DType::f16, value.bits);
}

float to_float(bf16 value) {
  return ir::widen(DType::bf16, value.bits);
}

float to_float(e4m3 value) {
  return ir::widen(DType::e4m3, value.bits);
}

float to_float(e5m2 value) {
  return ir::widen(DType::e5m2, value.bits);
}

}  // namespace variate
