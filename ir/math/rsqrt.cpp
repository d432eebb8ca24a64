#include "variate/ir/front/front.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// For the bits of a positive normal number. It is more precise than a square root and a division,
/// and shorter on a GPU.
template <class Real>
Value<BitsOf<Real>> rsqrt_of_normal(Value<BitsOf<Real>> bits) {
  using Format = FloatFormat<Real>;
  constexpr int newton_steps = std::same_as<Real, float> ? 1 : 2;
  const auto x = bit_cast<Real>(bits);
  // Halving and negating the bits does the same to the logarithm, and is at most 9% too large.
  Value<Real> y = bit_cast<Real>(Format::encode(1) / 2 * 3 - (bits >> 1)).named("guess");
  y = y * polynomial(SpecialCoefficients<Real>::rsqrt, x * y * y);
  for (int step = 0; step < newton_steps; ++step) {
    y = fma(y * 0.5, fma(-(x * y), y, 1), y);
  }
  return bit_cast<BitsOf<Real>>(y);
}

template <class Real>
Value<Real> rsqrt_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  Var<Bits> result(rsqrt_of_normal<Real>(bits), "result");
  if_(bits - Format::min_normal >= Format::infinity - Format::min_normal, [&] {
    const auto scaled = normalised<Real>(bits) + Format::exponent_step(64);
    const auto of_subnormal = rsqrt_of_normal<Real>(scaled) + Format::exponent_step(32);
    const auto of_other = select(bits == Format::infinity, Value<Bits>(0), Format::quiet_nan);
    const auto of_nonzero = select(bits < Format::min_normal, of_subnormal, of_other);
    result = select((bits & ~Format::sign) == 0, bits | Format::infinity, of_nonzero);
  });
  return bit_cast<Real>(result);
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> rsqrt(const Operand<float>& x) {
  return ir::library_call("rsqrt", Native::none, ir::rsqrt_body<float>, x);
}

Value<double> rsqrt(const Operand<double>& x) {
  return ir::library_call("rsqrt", Native::none, ir::rsqrt_body<double>, x);
}

}  // namespace variate
