#pragma once

#include <bit>
#include <limits>
#include <type_traits>

#include "variate/ir/core/type.hpp"

namespace variate::ir {

/// How an f32 or an f64 is laid out. A device may take a subnormal for zero, or assume that there
/// is no NaN, but it leaves integers alone. So such numbers are tested and built as bits.
template <std::floating_point Real>
struct FloatFormat {
  using Bits = std::conditional_t<sizeof(Real) == 4, u32, u64>;
  using SignedBits = std::make_signed_t<Bits>;

  static constexpr int width = 8 * sizeof(Real);
  static constexpr int mantissa_width = std::numeric_limits<Real>::digits - 1;
  static constexpr int bias = std::numeric_limits<Real>::max_exponent - 1;

  static constexpr Bits encode(Real x) { return std::bit_cast<Bits>(x); }

  /// Added to the bits of a normal number, this multiplies it by 2^n.
  static constexpr Bits exponent_step(int n) { return static_cast<Bits>(n) << mantissa_width; }

  static constexpr Real power_of_two(int n) { return std::bit_cast<Real>(exponent_step(bias + n)); }

  static constexpr Bits sign = Bits{1} << (width - 1);
  static constexpr Bits min_normal = Bits{1} << mantissa_width;
  static constexpr Bits mantissa_mask = min_normal - 1;
  static constexpr Bits infinity = sign - min_normal;
  static constexpr Bits quiet_nan = infinity | (min_normal >> 1);

  /// Adding this rounds a number of modest size to an integer, which the sum's low bits then hold.
  static constexpr Real rounder = Real{1.5} * min_normal;
};

template <class Real>
using BitsOf = typename FloatFormat<Real>::Bits;

}  // namespace variate::ir
