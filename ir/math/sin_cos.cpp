#include "variate/ir/build/builder.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/near_zero.hpp"
#include "variate/ir/math/reduce_angle.hpp"

namespace variate::ir {
namespace {

/// The bits of sin(quadrant * pi / 2 + rest). Neighbouring lanes fall in different quadrants, so
/// computing both polynomials is cheaper than branching.
template <class Real>
Value<BitsOf<Real>> sine_in(Value<BitsOf<Real>> quadrant, const SinCos<Real>& of_rest) {
  using Format = FloatFormat<Real>;
  const auto value = select((quadrant & 1) == 0, of_rest.sin, of_rest.cos);
  return bit_cast<BitsOf<Real>>(value) ^ ((quadrant << (Format::width - 2)) & Format::sign);
}

/// Whichever of the two goes unused is dead code.
template <class Real>
SinCos<Real> both(Value<Real> x) {
  using Format = FloatFormat<Real>;
  const auto bits = bit_cast<BitsOf<Real>>(x).named("bits");
  const auto magnitude = (bits & ~Format::sign).named("magnitude");
  const ReducedAngle<Real> angle = reduce_angle(x);
  const SinCos<Real> of_rest = sin_cos_near_zero(angle.rest);

  // The polynomial would lose the sign of -0, and on some devices a subnormal.
  const auto sine = select(magnitude < Format::min_normal, bits, sine_in(angle.quadrant, of_rest));
  const auto cosine = sine_in(angle.quadrant + 1, of_rest);
  const auto is_finite = magnitude < Format::infinity;
  return {bit_cast<Real>(select(is_finite, sine, Format::quiet_nan)),
          bit_cast<Real>(select(is_finite, cosine, Format::quiet_nan))};
}

template <class Real>
Value<Real> sin_body(Value<Real> x) {
  return both(x).sin;
}

template <class Real>
Value<Real> cos_body(Value<Real> x) {
  return both(x).cos;
}

template <class Real>
Value<Real> tan_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto magnitude = (bits & ~Format::sign).named("magnitude");
  const ReducedAngle<Real> angle = reduce_angle(x);
  const SinCos<Real> of_rest = sin_cos_near_zero(angle.rest);
  const auto is_even = (angle.quadrant & 1) == 0;
  const auto above = select(is_even, of_rest.sin, -of_rest.cos);
  const auto ratio = bit_cast<Bits>(above / select(is_even, of_rest.cos, of_rest.sin));
  const auto of_finite = select(magnitude <= Format::min_normal, bits, ratio);
  return bit_cast<Real>(select(magnitude < Format::infinity, of_finite, Format::quiet_nan));
}

template <class Real>
SinCos<Real> call_sin_cos(const Operand<Real>& x) {
  const auto body = [](Value<Real> angle) {
    const SinCos<Real> result = both(angle);
    return Line<Real>{result.sin, result.cos};
  };
  const Line<Real> pair = library_call("sin_cos", Native::none, body, x);
  return {pair[0], pair[1]};
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> sin(const Operand<float>& x) {
  return ir::library_call("sin", Native::sin, ir::sin_body<float>, x);
}

Value<double> sin(const Operand<double>& x) {
  return ir::library_call("sin", Native::sin, ir::sin_body<double>, x);
}

Value<float> cos(const Operand<float>& x) {
  return ir::library_call("cos", Native::cos, ir::cos_body<float>, x);
}

Value<double> cos(const Operand<double>& x) {
  return ir::library_call("cos", Native::cos, ir::cos_body<double>, x);
}

Value<float> tan(const Operand<float>& x) {
  return ir::library_call("tan", Native::none, ir::tan_body<float>, x);
}

Value<double> tan(const Operand<double>& x) {
  return ir::library_call("tan", Native::none, ir::tan_body<double>, x);
}

SinCos<float> sin_cos(const Operand<float>& x) {
  // A device's own sine and cosine are two functions.
  if (ir::Builder::current(x.where).program().math == Math::fast) {
    return {sin(x), cos(x)};
  }
  return ir::call_sin_cos(x);
}

SinCos<double> sin_cos(const Operand<double>& x) {
  return ir::call_sin_cos(x);
}

}  // namespace variate
