#pragma once

#include "variate/ir/math/elementwise.hpp"

namespace variate {

// Functions that round nothing, and so are written once for every dtype.

namespace ir {

/// Internal: the functions below without their types.
AnyValue clamp_values(std::initializer_list<MathOperand> x_low_high, SourceLine where);
AnyValue test_for_nan(AnyValue x, SourceLine where);
AnyValue reverse_each_integer(AnyValue x, SourceLine where);

}  // namespace ir

/// min(max(x, low), high), for integers and floats. A NaN x stays NaN, and a NaN bound is ignored.
template <MathArgument X, class Low, class High>
MathResult<MathResult<X, Low>, High> clamp(const X& x, const Low& low, const High& high,
                                           SourceLine where = SourceLine::here()) {
  return MathResult<MathResult<X, Low>, High>(ir::clamp_values(
      {ir::math_operand(x, where), ir::math_operand(low, where), ir::math_operand(high, where)},
      where));
}

/// Whether a float is NaN. It tests the bits, so it holds where a device assumes that x == x.
template <MathArgument X>
MathMask<X> is_nan(const X& x, SourceLine where = SourceLine::here()) {
  return MathMask<X>(ir::test_for_nan(ir::math_operand(x, where).value, where));
}

/// An integer with its bits in the opposite order, so that the lowest becomes the highest.
template <MathArgument X>
MathResult<X> reverse_bits(const X& x, SourceLine where = SourceLine::here()) {
  return MathResult<X>(ir::reverse_each_integer(ir::math_operand(x, where).value, where));
}

}  // namespace variate
