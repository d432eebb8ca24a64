#include "variate/ir/core/half.hpp"

#include <algorithm>
#include <bit>

namespace variate {
namespace {

constexpr u32 f32_infinity = 0x7f800000;
constexpr u32 f16_infinity = 0x7c00;
constexpr u32 exponent_bias_gap = 127 - 15;

u32 shift_right_to_even(u32 bits, u32 count) {
  const u32 just_under_half = (1U << (count - 1)) - 1;
  const u32 odd = (bits >> count) & 1;
  return (bits + just_under_half + odd) >> count;
}

u32 f16_magnitude(u32 magnitude) {
  if (magnitude > f32_infinity) {
    return 0x7e00;
  }
  const u32 exponent = magnitude >> 23;
  if (exponent > exponent_bias_gap) {
    return std::min(shift_right_to_even(magnitude - (exponent_bias_gap << 23), 13), f16_infinity);
  }
  const u32 significand = (magnitude & 0x7fffff) | 0x800000;
  return shift_right_to_even(significand, std::min(14 + exponent_bias_gap - exponent, 25U));
}

}  // namespace

f16 to_f16(float value) {
  const auto bits = std::bit_cast<u32>(value);
  return {static_cast<u16>(((bits >> 16) & 0x8000) | f16_magnitude(bits & 0x7fffffff))};
}

bf16 to_bf16(float value) {
  const auto bits = std::bit_cast<u32>(value);
  const bool is_nan = (bits & 0x7fffffff) > f32_infinity;
  return {static_cast<u16>(is_nan ? (bits >> 16) | 0x40 : shift_right_to_even(bits, 16))};
}

float to_float(f16 value) {
  const u32 magnitude = value.bits & 0x7fffU;
  u32 bits = (magnitude << 13) + (exponent_bias_gap << 23);
  if (magnitude >= f16_infinity) {
    bits |= f32_infinity;
  } else if (magnitude < 0x400) {
    bits = std::bit_cast<u32>(static_cast<float>(magnitude) * 0x1p-24F);
  }
  return std::bit_cast<float>(bits | ((value.bits & 0x8000U) << 16));
}

float to_float(bf16 value) {
  return std::bit_cast<float>(static_cast<u32>(value.bits) << 16);
}

}  // namespace variate
