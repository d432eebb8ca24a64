#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// atanh((m - 1) / (m + 1)), which is half of log(m), for m within a factor of sqrt(2) of 1.
template <class Real>
Sum<Real> half_log_near_one(Value<Real> m) {
  using Constants = SpecialCoefficients<Real>;
  const auto above = (m - 1).named("above");
  const auto inverse = (1 / (m + 1)).named("inverse");
  const auto s = (above * inverse).named("s");
  const auto s_tail = (fma(-s, above, fma(s, -2, above)) * inverse).named("s_tail");

  const Sum<Real> square = exact_product(s, s);
  const Sum<Real> cube = square * s;
  const Sum<Real> cubic = cube * Value<Real>(Constants::third[0]);
  const auto higher =
      fma(polynomial(Constants::atanh, square.head), square.head, Constants::third[1]);
  const auto rest = fma(cube.head, higher, cubic.tail + fma(s_tail, square.head, s_tail));
  const Sum<Real> sum = ordered_sum(s, cubic.head);
  return {sum.head, sum.tail + rest};
}

/// The logarithm of a positive number, given as bits, with about ten more bits than a Real has.
template <class Real>
Sum<Real> extended_log(Value<BitsOf<Real>> magnitude) {
  using Format = FloatFormat<Real>;
  constexpr auto& ln2 = Coefficients<Real>::ln2;
  const auto bits = select(magnitude < Format::min_normal, normalised<Real>(magnitude), magnitude);
  const auto offset = (bits - Format::encode(std::numbers::sqrt2_v<Real> / 2)).named("offset");
  // A subnormal's exponent is too low for the field, so the sign comes from the number itself.
  const auto field = cast<i32>(offset >> Format::mantissa_width);
  const auto is_small = magnitude < Format::encode(std::numbers::sqrt2_v<Real> / 2);
  const auto k = cast<Real>(select(is_small, field - 4 * (Format::bias + 1), field)).named("k");
  const Sum<Real> half =
      half_log_near_one(bit_cast<Real>(bits - (offset & ~Format::mantissa_mask)));

  const Sum<Real> multiple = exact_product(k, Value<Real>(ln2[0]));
  const Sum<Real> sum = ordered_sum(multiple.head, 2 * half.head);
  return ordered_sum(sum.head, fma(half.tail, 2, sum.tail + fma(k, ln2[1], multiple.tail)));
}

template <class Real>
Value<Real> pow_body(Value<Real> x, Value<Real> y) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  constexpr Bits one = Format::encode(1);
  const auto x_bits = bit_cast<Bits>(x).named("x_bits");
  const auto y_bits = bit_cast<Bits>(y).named("y_bits");
  const auto x_size = (x_bits & ~Format::sign).named("x_size");
  const auto y_size = (y_bits & ~Format::sign).named("y_size");

  // All larger powers are even too, and give 0, 1 or infinity too. All smaller ones give 1.
  const auto size = min(max(y_size, Format::encode(0x1p-70)), Format::encode(0x1p70));
  const auto power = bit_cast<Real>(size | (y_bits & Format::sign)).named("power");
  const auto usual = scaled_exp(extended_log<Real>(x_size) * power, Value<Real>(1));

  const auto is_end = (x_size == 0 || x_size == Format::infinity).named("is_end");
  const auto grows = (x_size == 0) == (y_bits >= Format::sign);
  const auto magnitude = select(is_end, select(grows, Value<Bits>(Format::infinity), 0), usual);
  const auto is_integral = (floor(power) == power).named("is_whole");
  const auto is_odd = is_integral && floor(power * 0.5) != power * 0.5;
  const auto number = magnitude | select(is_odd, x_bits & Format::sign, 0);

  const auto is_nan =
      max(x_size, y_size) > Format::infinity || (x_bits >= Format::sign && !is_integral && !is_end);
  const auto is_one = x_bits == one || y_size == 0;
  return bit_cast<Real>(select(is_one, one, select(is_nan, Format::quiet_nan, number)));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> pow(const Operand<float>& x, const Operand<float>& y) {
  return ir::library_call("pow", {"x", "y"}, ir::pow_body<float>, x, y);
}

Value<double> pow(const Operand<double>& x, const Operand<double>& y) {
  return ir::library_call("pow", {"x", "y"}, ir::pow_body<double>, x, y);
}

}  // namespace variate
