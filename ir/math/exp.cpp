#include <numbers>

#include "variate/ir/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"

namespace variate::ir {
namespace {

/// Up to this magnitude of x, exp(x) is a normal number.
template <class Real>
constexpr Real normal_limit = std::same_as<Real, float> ? 87 : 708;

/// From this magnitude on, exp(x) is 0 or infinity. Below it, k fits in the exponent field and the
/// sign bit together.
template <class Real>
constexpr Real reduction_limit = FloatFormat<Real>::bias + 1;

/// The bits of exp(x) = 2^k exp(r), with an exponent field that may have run out of its range.
template <class Real>
Value<BitsOf<Real>> unbounded_exp(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Constants = Coefficients<Real>;
  using Bits = BitsOf<Real>;
  const auto rounded = fma(x, std::numbers::log2e_v<Real>, Format::rounder).named("rounded");
  const auto k = (rounded - Format::rounder).named("k");
  const auto r = fma(k, -Constants::ln2[1], fma(k, -Constants::ln2[0], x)).named("r");
  const auto exp_r = fma(fma(polynomial(Constants::exp, r), r, 1), r, 1).named("exp_r");
  return bit_cast<Bits>(exp_r) + (bit_cast<Bits>(rounded) << Format::mantissa_width);
}

/// Rounds to a subnormal where the exponent is too low. The bits of a subnormal are a count of
/// the smallest one, so this scales the number to that unit and rounds it to an integer.
template <class Real>
Value<BitsOf<Real>> underflow(Value<BitsOf<Real>> unbounded) {
  using Format = FloatFormat<Real>;
  constexpr auto to_units = Format::exponent_step(Format::bias - 1 + Format::mantissa_width);
  constexpr Real rounder = Format::power_of_two(Format::mantissa_width);
  const auto rounded = bit_cast<Real>(unbounded + to_units) + rounder;
  const auto subnormal = bit_cast<BitsOf<Real>>(rounded) - Format::encode(rounder);
  const auto is_normal = bit_cast<typename Format::SignedBits>(unbounded) >= Format::min_normal;
  return select(is_normal, unbounded, subnormal.named("subnormal"));
}

template <class Real>
Value<Real> exp_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto magnitude = (bits & ~Format::sign).named("magnitude");
  const auto unbounded = unbounded_exp(x).named("unbounded");
  Var<Bits> result(unbounded, "result");
  if_(magnitude > Format::encode(normal_limit<Real>), [&] {
    const auto was_reduced = magnitude < Format::encode(reduction_limit<Real>);
    const auto large = select(was_reduced, min(unbounded, Format::infinity), Format::infinity);
    const auto tiny = select(was_reduced, underflow<Real>(unbounded), 0);
    const auto of_number = select(bits < Format::sign, large, tiny);
    result = select(magnitude > Format::infinity, Format::quiet_nan, of_number);
  });
  return bit_cast<Real>(result);
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> exp(const Operand<float>& x) {
  return ir::library_call("exp", Native::exp, ir::exp_body<float>, x);
}

Value<double> exp(const Operand<double>& x) {
  return ir::library_call("exp", Native::exp, ir::exp_body<double>, x);
}

}  // namespace variate
