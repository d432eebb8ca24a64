#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/sign.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// Below this, asin and atan round to their argument.
constexpr double linear_end = 0x1p-30;

/// quarters * pi / 2 + t (1 + excess). The two large terms cancel, so what their sum loses to
/// rounding joins the small terms.
template <class Real>
Value<BitsOf<Real>> angle(Value<Real> quarters, Value<Real> t, Value<Real> excess) {
  constexpr auto& half_pi = Coefficients<Real>::half_pi;
  const auto head = fma(quarters, half_pi[0], t).named("head");
  const auto lost = (fma(quarters, half_pi[0], -head) + t).named("lost");
  return bit_cast<BitsOf<Real>>(head + fma(t, excess, fma(quarters, half_pi[1], lost)));
}

/// The angle of a point in the upper half plane. `ratio` is the bits of the lesser of |x| and y
/// over the greater, and the point is steep if the greater is y.
template <class Real>
Value<BitsOf<Real>> angle_of_point(Value<BitsOf<Real>> ratio, Value<bool> is_steep,
                                   Value<bool> is_left) {
  const auto t = bit_cast<Real>(ratio).named("t");
  const auto square = (t * t).named("square");
  const auto excess = square * polynomial(SpecialCoefficients<Real>::atan, square);
  const auto quarters = select(is_steep, 1, select(is_left, Real{2}, Real{0})).named("quarters");
  const auto is_itself = quarters == 0 && ratio < FloatFormat<Real>::encode(linear_end);
  return select(is_itself, ratio, angle(quarters, select(is_steep ^ is_left, -t, t), excess));
}

template <class Real>
Value<Real> atan_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  const auto magnitude = magnitude_of(x);
  const auto is_steep = (magnitude > Format::encode(1)).named("is_steep");
  const auto inverse = 1 / bit_cast<Real>(min(magnitude, Format::encode(0x1p60)));
  const auto ratio = select(is_steep, bit_cast<BitsOf<Real>>(inverse), magnitude);
  return with_sign_of(x, angle_of_point<Real>(ratio, is_steep, false));
}

/// The bits of low / high for any two magnitudes in that order, with no subnormal in a float
/// operation. 0 / 0 is 0 and infinity / infinity is 1, which gives C's special cases.
template <class Real>
Value<BitsOf<Real>> ratio_of_extremes(Value<BitsOf<Real>> low, Value<BitsOf<Real>> high) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  using SignedBits = typename Format::SignedBits;
  const auto above = select(low < Format::min_normal, normalised<Real>(low), low);
  const auto below = select(high < Format::min_normal, normalised<Real>(high), high);
  const auto mantissa = [](Value<Bits> bits) {
    return bit_cast<Real>((bits & Format::mantissa_mask) | Format::encode(1));
  };
  const auto step = (above & ~Format::mantissa_mask) - (below & ~Format::mantissa_mask);
  const auto unbounded = bit_cast<Bits>(mantissa(above) / mantissa(below)) + step;
  // All below this rounds to 0 too, and `underflow` has a limited reach.
  constexpr auto least = static_cast<SignedBits>(Format::exponent_step(-64));
  const auto ratio = underflow<Real>(bit_cast<Bits>(max(bit_cast<SignedBits>(unbounded), least)));
  return select(low == 0 || (high == Format::infinity && low != high), 0, ratio);
}

template <class Real>
Value<Real> atan2_body(Value<Real> y, Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto y_size = magnitude_of(y);
  const auto x_size = magnitude_of(x);
  const auto low = min(x_size, y_size).named("low");
  const auto high = max(x_size, y_size).named("high");
  Var<Bits> ratio(bit_cast<Bits>(bit_cast<Real>(low) / bit_cast<Real>(high)), "ratio");
  if_(low < Format::encode(0x1p-60) || high > Format::encode(0x1p60),
      [&] { ratio = ratio_of_extremes<Real>(low, high); });
  const auto upper =
      angle_of_point<Real>(ratio, y_size > x_size, bit_cast<Bits>(x) >= Format::sign);
  const auto of_numbers = upper | (bit_cast<Bits>(y) & Format::sign);
  return bit_cast<Real>(select(high > Format::infinity, Format::quiet_nan, of_numbers));
}

/// t (1 + excess) is asin(|x|) up to 1/2. From there on it is acos(|x|), which is
/// 2 asin(sqrt((1 - |x|) / 2)).
template <class Real>
struct Arc {
  Value<bool> is_acos;
  Value<Real> t;
  Value<Real> excess;
};

template <class Real>
Arc<Real> arc_of(Value<Real> x) {
  const auto a = bit_cast<Real>(magnitude_of(x)).named("a");
  const auto is_acos = (a > 0.5).named("is_acos");
  const auto square = select(is_acos, fma(a, -0.5, 0.5), a * a).named("square");
  return {is_acos, select(is_acos, 2 * sqrt(square), a).named("t"),
          (square * polynomial(SpecialCoefficients<Real>::asin, square)).named("excess")};
}

template <class Real>
Value<Real> asin_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  const auto magnitude = magnitude_of(x);
  const auto [is_acos, t, excess] = arc_of(x);
  const auto usual = angle(select(is_acos, Real{1}, Real{0}), select(is_acos, -t, t), excess);
  return with_sign_of(x, select(magnitude < Format::encode(linear_end), magnitude, usual),
                      Format::encode(1));
}

template <class Real>
Value<Real> acos_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  const auto is_negative = (bit_cast<BitsOf<Real>>(x) >= Format::sign).named("is_negative");
  const auto [is_acos, t, excess] = arc_of(x);
  const auto quarters = select(is_acos, select(is_negative, Real{2}, Real{0}), 1).named("quarters");
  const auto usual = angle(quarters, select(is_acos ^ is_negative, t, -t), excess);
  return bit_cast<Real>(select(magnitude_of(x) > Format::encode(1), Format::quiet_nan, usual));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> asin(const Operand<float>& x) {
  return ir::library_call("asin", Native::none, ir::asin_body<float>, x);
}

Value<double> asin(const Operand<double>& x) {
  return ir::library_call("asin", Native::none, ir::asin_body<double>, x);
}

Value<float> acos(const Operand<float>& x) {
  return ir::library_call("acos", Native::none, ir::acos_body<float>, x);
}

Value<double> acos(const Operand<double>& x) {
  return ir::library_call("acos", Native::none, ir::acos_body<double>, x);
}

Value<float> atan(const Operand<float>& x) {
  return ir::library_call("atan", Native::none, ir::atan_body<float>, x);
}

Value<double> atan(const Operand<double>& x) {
  return ir::library_call("atan", Native::none, ir::atan_body<double>, x);
}

Value<float> atan2(const Operand<float>& y, const Operand<float>& x) {
  return ir::library_call("atan2", {"y", "x"}, ir::atan2_body<float>, y, x);
}

Value<double> atan2(const Operand<double>& y, const Operand<double>& x) {
  return ir::library_call("atan2", {"y", "x"}, ir::atan2_body<double>, y, x);
}

}  // namespace variate
