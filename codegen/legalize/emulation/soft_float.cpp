#include "variate/codegen/legalize/emulation/soft_float.hpp"

#include "variate/codegen/legalize/emulation/float_parts.hpp"
#include "variate/ir/front/control.hpp"
#include "variate/ir/front/var.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate::codegen {
namespace {

using Single = ir::FloatFormat<float>;
using Double = ir::FloatFormat<double>;

/// A result in [1, 2), truncated to one bit more than a float has, and its remainder.
template <class Real>
struct Truncated {
  using Bits = ir::BitsOf<Real>;

  Value<Bits> round(Value<i32> exponent) const {
    const Value<Bits> aligned = digits << (FloatParts<Real>::spare_bits - 1);
    return round_to_float<Real>(exponent, aligned | cast<Bits>(remainder != 0));
  }

  Value<Bits> digits;
  Value<Bits> remainder;
};

/// The search for the digits of an f32 starts this far below the estimate, and covers twice that.
constexpr u32 reach = 2 * (max_estimate_error + 1);

/// A significand, doubled where `doubled` is 1, as a float in [1, 4).
Value<float> as_float(Value<u32> significand, Value<u32> doubled) {
  return bit_cast<float>(significand + ((doubled + (Single::bias - 1)) << Single::mantissa_width));
}

Value<u32> digits_below(Value<float> estimate) {
  const Value<u32> above_one =
      max(bit_cast<u32>(estimate.named("estimate")), Single::encode(1)) - Single::encode(1);
  return ((above_one + Single::min_normal) << 1) - reach;
}

// The f32 remainders are small, so the low 32 bits of each product are enough to find them.

Truncated<float> quotient(Value<u32> a, Value<u32> doubled, Value<u32> b) {
  Value<u32> digits = digits_below(as_float(a, doubled) / as_float(b, 0));
  Value<u32> remainder = (a << (doubled + (Single::mantissa_width + 1))) - digits * b;
  for (u32 step = reach; step > 0; step /= 2) {
    const Value<bool> fits = (remainder.named("remainder") >= b * step).named("fits");
    remainder = select(fits, remainder - b * step, remainder);
    digits = select(fits, digits.named("digits") + step, digits);
  }
  return {digits, remainder};
}

Truncated<float> root(Value<u32> x, Value<u32> doubled) {
  Value<u32> digits = digits_below(sqrt(as_float(x, doubled)));
  Value<u32> remainder = (x << (doubled + (Single::mantissa_width + 2))) - digits * digits;
  for (u32 step = reach; step > 0; step /= 2) {
    const Value<u32> growth = ((2 * digits.named("digits") + step) * step).named("growth");
    const Value<bool> fits = (remainder.named("remainder") >= growth).named("fits");
    remainder = select(fits, remainder - growth, remainder);
    digits = select(fits, digits + step, digits);
  }
  return {digits, remainder};
}

// Vulkan promises no more of an f64 than of an f32, so there every digit is computed in integers.

Truncated<double> quotient(Value<u64> a, Value<u64> doubled, Value<u64> b) {
  Var<u64> digits(0, "digits");
  Var<u64> remainder(a << doubled, "remainder");
  for_<i32>(0, Double::mantissa_width + 2, [&](Value<i32> /*digit*/) {
    const Value<bool> fits = remainder >= b;
    remainder = select(fits, remainder - b, remainder) << 1;
    digits = (digits << 1) | cast<u64>(fits);
  });
  return {digits, remainder};
}

Truncated<double> root(Value<u64> x, Value<u64> doubled) {
  Var<u64> digits(0, "digits");
  Var<u64> remainder(x << (doubled + 1), "remainder");
  for_<u64>(0, Double::mantissa_width + 2, [&](Value<u64> digit) {
    const Value<u64> step = (2 * Double::min_normal) >> digit;
    const Value<u64> growth = (digits << 1) + step;
    const Value<bool> fits = remainder >= growth;
    remainder = select(fits, remainder - growth, remainder) << 1;
    digits = select(fits, digits + step, digits);
  });
  return {digits, remainder};
}

template <class Real>
Value<Real> divide(Value<Real> x, Value<Real> y) {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  const FloatParts<Real> a(x, "a");
  const FloatParts<Real> b(y, "b");
  const Value<bool> is_smaller = (a.significand < b.significand).named("is_smaller");
  const Value<i32> exponent = a.exponent - b.exponent + Format::bias - cast<i32>(is_smaller);
  const Value<Bits> finite = quotient(a.significand, cast<Bits>(is_smaller), b.significand)
                                 .round(exponent)
                                 .named("finite");

  const Value<bool> is_zero =
      (a.magnitude == 0 || b.magnitude == Format::infinity).named("is_zero");
  const Value<bool> is_infinite =
      (a.magnitude == Format::infinity || b.magnitude == 0).named("is_infinite");
  const Value<bool> is_nan =
      (max(a.magnitude, b.magnitude) > Format::infinity || (is_zero && is_infinite))
          .named("is_nan");
  const Value<Bits> magnitude = select(is_zero, 0, select(is_infinite, Format::infinity, finite));
  return bit_cast<Real>(select(is_nan, Format::quiet_nan, (a.sign ^ b.sign) | magnitude));
}

template <class Real>
Value<Real> square_root(Value<Real> x) {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  const FloatParts<Real> a(x, "x");
  const Value<i32> twice_exponent = (a.exponent + Format::bias).named("twice_exponent");
  const Value<Bits> finite = root(a.significand, cast<Bits>(twice_exponent & 1))
                                 .round(twice_exponent >> 1)
                                 .named("finite");

  const Value<Bits> bits = bit_cast<Bits>(x);
  const Value<bool> is_own_root =
      (a.magnitude == 0 || bits == Format::infinity).named("is_own_root");
  const Value<Bits> other = select(bits > Format::infinity, Format::quiet_nan, finite);
  return bit_cast<Real>(select(is_own_root, bits, other));
}

template <class Real, class Integer>
Value<Real> from_integer(Value<Integer> x) {
  using Format = ir::FloatFormat<Real>;
  using Bits = typename Format::Bits;
  using Unsigned = std::make_unsigned_t<Integer>;
  using Word = std::common_type_t<Bits, Unsigned>;
  constexpr int width = 8 * sizeof(Word);

  const Value<Word> magnitude = cast<Word>(cast<Unsigned>(abs(x))).named("magnitude");
  const Value<Word> shift = leading_zeros(magnitude);
  const Value<Word> digits =
      shift_right_sticky<Word>(magnitude << shift, width - Format::width + 1);
  const Value<i32> exponent = (Format::bias + width - 1) - cast<i32>(shift);
  const Value<Bits> sign = cast<Bits>(x < 0) << (Format::width - 1);
  const Value<Bits> rounded = round_to_float<Real>(exponent, cast<Bits>(digits));
  return bit_cast<Real>(select(x == 0, 0, sign | rounded));
}

template <class Real, class Integer>
Value<Real> call_from_integer(AnyValue x) {
  const std::string name = ir::name_with_dtype<Real>(std::string(name_of(x.type())) + "_to");
  return call({name, {"x"}}, from_integer<Real, Integer>, Value<Integer>(x));
}

}  // namespace

template <class Real>
Value<Real> soft_divide(Value<Real> a, Value<Real> b) {
  return call({ir::name_with_dtype<Real>("divide"), {"a", "b"}}, divide<Real>, a, b);
}

template <class Real>
Value<Real> soft_sqrt(Value<Real> x) {
  return call({ir::name_with_dtype<Real>("sqrt"), {"x"}}, square_root<Real>, x);
}

template <class Real>
Value<Real> soft_from_integer(AnyValue integer) {
  const DType from = integer.type().scalar;
  if (bits_of(from) == 32) {
    return is_signed(from) ? call_from_integer<Real, i32>(integer)
                           : call_from_integer<Real, u32>(integer);
  }
  return is_signed(from) ? call_from_integer<Real, i64>(integer)
                         : call_from_integer<Real, u64>(integer);
}

template Value<float> soft_divide(Value<float>, Value<float>);
template Value<double> soft_divide(Value<double>, Value<double>);
template Value<float> soft_sqrt(Value<float>);
template Value<double> soft_sqrt(Value<double>);
template Value<float> soft_from_integer(AnyValue);
template Value<double> soft_from_integer(AnyValue);

}  // namespace variate::codegen
