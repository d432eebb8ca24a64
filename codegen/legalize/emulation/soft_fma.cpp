#include "variate/codegen/legalize/emulation/float_parts.hpp"
#include "variate/codegen/legalize/emulation/soft_float.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate::codegen {
namespace {

/// An integer of two words, which holds the full product of two significands.
template <class Bits>
struct Wide {
  using Word = Value<Bits>;
  static constexpr int word_width = 8 * sizeof(Bits);

  static Wide choose(Value<bool> condition, const Wide& a, const Wide& b) {
    return {select(condition, a.high, b.high), select(condition, a.low, b.low)};
  }

  Wide named(const std::string& name) const {
    return {high.named(name + "_high"), low.named(name + "_low")};
  }

  Wide plus(const Wide& other) const {
    const Word sum = low + other.low;
    return {high + other.high + cast<Bits>(sum < low), sum};
  }

  Wide negated_if(Value<bool> condition) const {
    return choose(condition, {~high + cast<Bits>(low == 0), -low}, *this);
  }

  /// With the last bit set if a one was shifted out.
  Wide shifted_right(Value<i32> distance) const {
    const Word count = cast<Bits>(min(distance, 2 * word_width - 1)).named("distance");
    const Wide near =
        choose(count < word_width, *this, {0, high | cast<Bits>(low != 0)}).named("near");
    const Word rest = (count & (word_width - 1)).named("rest");
    const Word carried = (near.high << 1) << (word_width - 1 - rest);
    return {near.high >> rest, carried | shift_right_sticky(near.low, rest)};
  }

  Word high;
  Word low;
};

/// The bits of a positive sum that is below half of what `Wide` holds. With its leading one at the
/// third bit from the top, it would have the biased `exponent`.
template <class Real, class Bits>
Value<Bits> round_sum(const Wide<Bits>& sum, Value<i32> exponent) {
  constexpr int width = Wide<Bits>::word_width;
  const Value<bool> is_short = (sum.high == 0).named("is_short");
  const Wide<Bits> moved{(sum.low >> 1), sum.low << (width - 1)};
  const Wide<Bits> top = Wide<Bits>::choose(is_short, moved, sum).named("top");
  // A sum of 1 leaves `top.high` empty, but cannot be: terms that cancel end in many zeros.
  const Value<Bits> shift = (leading_zeros(top.high) - 1).named("shift");
  const Value<Bits> carried = (top.low >> 1) >> (width - 1 - shift);
  const Value<Bits> digits = (top.high << shift) | carried | cast<Bits>((top.low << shift) != 0);
  const Value<i32> distance = cast<i32>(shift) + select(is_short, Value<i32>(width - 1), 0);
  return round_to_float<Real>(exponent + 1 - distance, digits);
}

template <class Real, class Bits = ir::BitsOf<Real>>
Value<Bits> finite_fma(const FloatParts<Real>& a, const FloatParts<Real>& b,
                       const FloatParts<Real>& c) {
  using Format = ir::FloatFormat<Real>;
  constexpr int spare = FloatParts<Real>::spare_bits;

  // Both terms leave the top two bits free: one for a carry and one for a sign.
  const Value<Bits> left = (a.significand << (spare + 1)).named("left");
  const Value<Bits> right = (b.significand << (spare - 1)).named("right");
  const Wide<Bits> product = Wide<Bits>{mul_hi(left, right), left * right}.named("product");
  const Wide<Bits> addend{(c.significand << (spare - 1)).named("addend"), 0};
  const Value<i32> product_exponent =
      (a.exponent + b.exponent - (Format::bias - 1)).named("product_exponent");
  const Value<Bits> product_sign = (a.sign ^ b.sign).named("product_sign");

  const Value<bool> product_leads = (product_exponent > c.exponent).named("product_leads");
  const Wide<Bits> leading = Wide<Bits>::choose(product_leads, product, addend).named("leading");
  const Wide<Bits> trailing = Wide<Bits>::choose(product_leads, addend, product)
                                  .named("other")
                                  .shifted_right(abs(product_exponent - c.exponent))
                                  .named("trailing");
  const Wide<Bits> sum =
      leading.plus(trailing.negated_if((product_sign != c.sign).named("subtracts"))).named("sum");

  const Value<Bits> flipped = (sum.high & Format::sign).named("flipped");
  const Value<Bits> sign = select(product_leads, product_sign, c.sign) ^ flipped;
  const Value<Bits> magnitude =
      round_sum<Real>(sum.negated_if((flipped != 0).named("is_negative")).named("abs_sum"),
                      max(product_exponent, c.exponent))
          .named("magnitude");
  return select((sum.high | sum.low) == 0, product_sign & c.sign, sign | magnitude);
}

template <class Real>
Value<Real> fused(Value<Real> x, Value<Real> y, Value<Real> z) {
  using Format = ir::FloatFormat<Real>;
  using Word = Value<ir::BitsOf<Real>>;
  const FloatParts<Real> a(x, "a");
  const FloatParts<Real> b(y, "b");
  const FloatParts<Real> c(z, "c");

  const Word larger_factor = max(a.magnitude, b.magnitude).named("larger_factor");
  const Word largest = max(larger_factor, c.magnitude).named("largest");
  const Word infinite_product = ((a.sign ^ b.sign) | Format::infinity).named("infinite_product");
  const Word addend = bit_cast<ir::BitsOf<Real>>(z);
  const Value<bool> is_invalid =
      (min(a.magnitude, b.magnitude) == 0 || (addend ^ Format::sign) == infinite_product)
          .named("is_invalid");
  const Word with_infinite_product = select(is_invalid, Format::quiet_nan, infinite_product);
  const Word infinite =
      select(larger_factor == Format::infinity, with_infinite_product, addend).named("infinite");
  const Word special =
      select(largest > Format::infinity, Format::quiet_nan, infinite).named("special");
  return bit_cast<Real>(
      select(largest < Format::infinity, finite_fma(a, b, c).named("finite"), special));
}

/// x + y, truncated, with its last bit set if that was inexact. Rounding that to a type with
/// at least two bits fewer is the same as rounding the exact sum.
Value<double> add_rounding_to_odd(Value<double> x, Value<double> y) {
  // Knuth's two-sum. The error is NaN where the sum is not finite.
  const Value<double> sum = x + y;
  const Value<double> from_y = sum - x;
  const Value<double> error = (x - (sum - from_y)) + (y - from_y);

  const Value<u64> bits = bit_cast<u64>(sum);
  const Value<u64> overshot = (bits ^ bit_cast<u64>(error)) >> 63;
  return select(abs(error) > 0, bit_cast<double>((bits - overshot) | 1), sum);
}

Value<float> fused_in_f64(Value<float> a, Value<float> b, Value<float> c) {
  const Value<double> exact_product = cast<double>(a) * cast<double>(b);
  return cast<float>(add_rounding_to_odd(exact_product, cast<double>(c)));
}

}  // namespace

Value<float> fma_through_f64(Value<float> a, Value<float> b, Value<float> c) {
  return call({"fma_f32", {"a", "b", "c"}}, fused_in_f64, a, b, c);
}

template <class Real>
Value<Real> soft_fma(Value<Real> a, Value<Real> b, Value<Real> c) {
  return call({ir::name_with_dtype<Real>("fma"), {"a", "b", "c"}}, fused<Real>, a, b, c);
}

template Value<float> soft_fma(Value<float>, Value<float>, Value<float>);
template Value<double> soft_fma(Value<double>, Value<double>, Value<double>);

}  // namespace variate::codegen
