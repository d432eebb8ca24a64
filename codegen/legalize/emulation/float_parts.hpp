#pragma once

#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate::codegen {

/// An f32 or an f64 taken apart into integers, which shader compilers must compute exactly.
template <class Real>
struct FloatParts {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  using Word = Value<Bits>;

  /// The bits below a significand that `round_to_float` takes.
  static constexpr int spare_bits = Format::width - 2 - Format::mantissa_width;
  /// So low that a zero, or a product with one, is less than any other term of a sum.
  static constexpr int exponent_of_zero = -8 * Format::bias;

  /// The parts are named after `name` in generated source.
  FloatParts(Value<Real> x, const std::string& name)
      : sign((bit_cast<Bits>(x) & Format::sign).named(name + "_sign")),
        magnitude((bit_cast<Bits>(x) & ~Format::sign).named(name + "_magnitude")) {
    const Word field = max(magnitude >> Format::mantissa_width, 1).named(name + "_field");
    const Word stored =
        (magnitude - ((field - 1) << Format::mantissa_width)).named(name + "_stored");
    const Word shift = (leading_zeros(stored) - (spare_bits + 1)).named(name + "_shift");
    significand = (stored << shift).named(name + "_significand");
    exponent = select(magnitude == 0, exponent_of_zero, cast<i32>(field) - cast<i32>(shift))
                   .named(name + "_exponent");
  }

  /// In its place, at the top of the word.
  Word sign;
  Word magnitude;
  /// With its leading one where a normal number implies it, even for a subnormal.
  Word significand;
  /// Biased, and below 1 for a subnormal.
  Value<i32> exponent;
};

/// `bits >> count`, with the last bit set if a one was shifted out. The count is below the width.
template <class Bits>
Value<Bits> shift_right_sticky(Value<Bits> bits, Value<Bits> count) {
  const Value<Bits> kept = (bits >> count).named("kept");
  return kept | cast<Bits>((kept << count) != bits);
}

/// The bits of the nearest float, which may be subnormal or infinite. `digits` has its leading one
/// next to the top of the word, and its last bit set if any lower bits were dropped. `exponent` is
/// biased.
template <class Real>
Value<ir::BitsOf<Real>> nearest_float(Value<i32> exponent, Value<ir::BitsOf<Real>> digits) {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  constexpr int spare = FloatParts<Real>::spare_bits;
  constexpr Bits just_under_half = (Bits{1} << (spare - 1)) - 1;

  const Value<Bits> underflow =
      min(cast<Bits>(max(1 - exponent, 0)), Format::width - 1).named("underflow");
  const Value<Bits> aligned = shift_right_sticky(digits, underflow).named("aligned");
  const Value<Bits> rounded =
      ((aligned + just_under_half + ((aligned >> spare) & 1)) >> spare).named("rounded");
  // The leading one adds 1 to the exponent's field, and a carry out of the rounding another.
  const Value<Bits> field = cast<Bits>(min(max(exponent - 1, 0), 2 * Format::bias)).named("field");
  return min((field << Format::mantissa_width) + rounded, Format::infinity);
}

template <class Real>
Value<ir::BitsOf<Real>> round_to_float(Value<i32> exponent, Value<ir::BitsOf<Real>> digits) {
  return call({ir::name_with_dtype<Real>("round_to"), {"exponent", "digits"}}, nearest_float<Real>,
              exponent, digits);
}

}  // namespace variate::codegen
