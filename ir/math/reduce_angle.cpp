#include "variate/ir/math/reduce_angle.hpp"

#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate::ir {
namespace {

/// From here on, three floats hold too little of pi / 2.
template <class Real>
constexpr Real huge_angle = FloatFormat<Real>::power_of_two(std::same_as<Real, float> ? 17 : 40);

/// A fixed-point number of two words, with two bits before the point.
template <class Bits>
struct QuarterTurns {
  Value<Bits> high;
  Value<Bits> low;
};

/// Three words of 2 / pi, from bit `first` of the table on.
template <class Real>
std::array<Value<BitsOf<Real>>, 3> window_of_two_over_pi(Value<u32> first) {
  using Bits = BitsOf<Real>;
  constexpr int width = FloatFormat<Real>::width;
  static const auto& digits = *new variate::Table<Bits>(name_with_dtype<Real>("two_over_pi"),
                                                        Coefficients<Real>::two_over_pi);
  const auto word = (first / width).named("word");
  const auto shift = cast<Bits>(first % width).named("shift");
  std::array<Value<Bits>, 3> window;
  for (u32 k = 0; k < window.size(); ++k) {
    // In two steps, since a shift by the whole width is no shift.
    const auto from_next = (digits[word + (k + 1)] >> 1) >> (width - 1 - shift);
    window[k] = (digits[word + k] << shift) | from_next;
  }
  return window;
}

/// |x| 2 / pi modulo 4, after Payne and Hanek. With |x| = mantissa 2^e, the digits of 2 / pi
/// before place e - 1 add only whole turns, and those three words later add too little to matter.
template <class Real>
QuarterTurns<BitsOf<Real>> quarter_turns(Value<BitsOf<Real>> magnitude) {
  using Format = FloatFormat<Real>;
  const auto mantissa =
      ((magnitude & Format::mantissa_mask) | Format::min_normal).named("mantissa");
  const auto biased_exponent = cast<u32>(magnitude >> Format::mantissa_width);
  constexpr int exponent_of_first_bit = Format::bias + Format::mantissa_width + 2 - Format::width;
  const auto window = window_of_two_over_pi<Real>(biased_exponent - exponent_of_first_bit);

  const auto middle = mantissa * window[1];
  const auto low = middle + mul_hi(mantissa, window[2]);
  const auto carry = cast<BitsOf<Real>>(low < middle);
  return {mantissa * window[0] + mul_hi(mantissa, window[1]) + carry, low.named("low")};
}

/// The angle of `high + low 2^-width` units of the high word. Both words are signed, so that they
/// cannot cancel.
template <class Real, class Signed>
Value<Real> to_radians(Value<Signed> high, Value<Signed> low) {
  using Format = FloatFormat<Real>;
  constexpr Real unit = Format::power_of_two(2 - Format::width);
  constexpr Real radians = Coefficients<Real>::half_pi[0] * unit;
  constexpr Real radians_rest = Coefficients<Real>::half_pi[1] * unit;
  const auto head = cast<Real>(high).named("head");
  const auto lost = cast<Real>(high - cast<Signed>(head));
  const auto tail = fma(cast<Real>(low), Format::power_of_two(-Format::width), lost).named("tail");
  return fma(head, radians, fma(tail, radians, head * radians_rest));
}

/// The quadrant and the rest, as a line, since a function has one result.
template <class Real>
Line<Real> reduce_huge_angle(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  using Signed = typename Format::SignedBits;
  constexpr int point = Format::width - 2;
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto turns = quarter_turns<Real>(bits & ~Format::sign);

  // Read as signed, a low word with its top bit set is short of one unit of the high word.
  const auto high = (turns.high + (turns.low >> (Format::width - 1))).named("high");
  const auto nearest = ((high + (Bits{1} << (point - 1))) >> point).named("nearest");
  const auto rest =
      to_radians<Real>(bit_cast<Signed>(high - (nearest << point)), bit_cast<Signed>(turns.low));
  const Line<Real> of_magnitude{cast<Real>(cast<i32>(nearest)), rest.named("rest")};
  return select(bits < Format::sign, of_magnitude, -of_magnitude);
}

}  // namespace

template <class Real>
ReducedAngle<Real> reduce_angle(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  // Cody and Waite's way: take off k pi / 2 in parts. The first fma is exact.
  constexpr Real two_over_pi = 2 * std::numbers::inv_pi_v<Real>;
  const auto rounded = fma(x, two_over_pi, Format::rounder).named("rounded");
  const auto k = (rounded - Format::rounder).named("k");
  Value<Real> difference = x;
  for (const Real part : Coefficients<Real>::half_pi) {
    difference = fma(k, -part, difference);
  }

  Var<Bits> quadrant(bit_cast<Bits>(rounded), "quadrant");
  Var<Real> rest(difference, "rest");
  if_((bit_cast<Bits>(x) & ~Format::sign) >= Format::encode(huge_angle<Real>), [&] {
    const Line<Real> reduced =
        library_call<Real>("reduce_huge_angle", Native::none, reduce_huge_angle<Real>, x);
    quadrant = cast<Bits>(cast<i32>(reduced[0]));
    rest = reduced[1];
  });
  return {quadrant, rest};
}

template ReducedAngle<float> reduce_angle(Value<float> x);
template ReducedAngle<double> reduce_angle(Value<double> x);

}  // namespace variate::ir
