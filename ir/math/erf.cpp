#include "variate/ir/front/front.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/sign.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// The fourth root of erfc needs only a short polynomial, so erf(a) is 1 - (1 - w / 4)^4 with
/// w = a + a P(a). The two squarings act on the distance from 1, which keeps small results precise.
template <class Real>
Value<Real> erf_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Constants = SpecialCoefficients<Real>;
  const auto magnitude = magnitude_of(x);
  const auto a = bit_cast<Real>(min(magnitude, Format::encode(Constants::erf_limit))).named("a");
  const auto p = polynomial(Constants::erf, a).named("p");
  const auto w = fma(a, p, a).named("w");
  // This is w - w^2 / 8, arranged so that the rounding of w hardly counts.
  const auto v = fma(a, fma(fma(p, -0.125, -0.125), w, p), a).named("v");
  const auto usual = bit_cast<BitsOf<Real>>(fma(v * -0.25, v, v));
  // Up to twice the least normal number, a float's bits are proportional to it.
  const auto of_subnormal = magnitude + mul_hi(magnitude, Constants::erf_slope_fraction);
  return with_sign_of(x, select(magnitude < Format::min_normal, of_subnormal, usual));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> erf(const Operand<float>& x) {
  return ir::library_call("erf", Native::none, ir::erf_body<float>, x);
}

Value<double> erf(const Operand<double>& x) {
  return ir::library_call("erf", Native::none, ir::erf_body<double>, x);
}

}  // namespace variate
