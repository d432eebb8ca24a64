#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/sign.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// From this magnitude on, exp(x) is 0 or infinity. Below it, k fits in the exponent field and the
/// sign bit together.
template <class Real>
constexpr Real reduction_limit = FloatFormat<Real>::bias + 1;

/// x as k log(2) + r.
template <class Real>
struct Reduced {
  /// Added to the bits of a normal number, this multiplies it by 2^k.
  Value<BitsOf<Real>> step;
  Value<Real> r;
};

template <class Real>
Reduced<Real> reduce(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Constants = Coefficients<Real>;
  const auto rounded = fma(x, std::numbers::log2e_v<Real>, Format::rounder).named("rounded");
  const auto k = (rounded - Format::rounder).named("k");
  const auto r = fma(k, -Constants::ln2[1], fma(k, -Constants::ln2[0], x)).named("r");
  return {bit_cast<BitsOf<Real>>(rounded) << Format::mantissa_width, r};
}

template <class Real>
Value<Real> exp_near_zero(Value<Real> r) {
  return fma(fma(polynomial(Coefficients<Real>::exp, r), r, 1), r, 1).named("exp_r");
}

/// Brings into range the bits of a result whose exponent field may have run out of it. The
/// result is 0 or infinity once |x| reaches the limit.
template <class Real>
Value<BitsOf<Real>> bounded(Value<BitsOf<Real>> unbounded, Value<Real> x,
                            Real limit = reduction_limit<Real>) {
  using Format = FloatFormat<Real>;
  const auto bits = bit_cast<BitsOf<Real>>(x);
  const auto magnitude = bits & ~Format::sign;
  const auto was_reduced = magnitude < Format::encode(limit);
  const auto large = select(was_reduced, min(unbounded, Format::infinity), Format::infinity);
  const auto tiny = select(was_reduced, underflow<Real>(unbounded), 0);
  const auto of_number = select(bits < Format::sign, large, tiny);
  return select(magnitude > Format::infinity, Format::quiet_nan, of_number);
}

template <class Real>
Value<Real> exp_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto magnitude = (bit_cast<Bits>(x) & ~Format::sign).named("magnitude");
  const auto unbounded = unbounded_exp(x);
  Var<Bits> result(unbounded, "result");
  if_(magnitude > Format::encode(normal_exp_limit<Real>), [&] { result = bounded(unbounded, x); });
  return bit_cast<Real>(result);
}

/// 2^k 2^r, where k is the nearest integer.
template <class Real>
Value<Real> exp2_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto rounded = (x + Format::rounder).named("rounded");
  const auto r = (x - (rounded - Format::rounder)).named("r");
  const auto exp2_r = fma(polynomial(SpecialCoefficients<Real>::exp2, r), r, 1).named("exp2_r");
  const auto step = bit_cast<Bits>(rounded) << Format::mantissa_width;
  const auto unbounded = (bit_cast<Bits>(exp2_r) + step).named("unbounded");
  Var<Bits> result(unbounded, "result");
  if_(magnitude_of(x) > Format::encode(Format::bias - 1),
      [&] { result = bounded<Real>(unbounded, x, 1.5 * reduction_limit<Real>); });
  return bit_cast<Real>(result);
}

/// 2^k expm1(r) + (2^k - 1).
template <class Real>
Value<Real> expm1_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto magnitude = (bits & ~Format::sign).named("magnitude");
  const auto [step, r] = reduce(x);
  const auto expm1_r = fma(polynomial(SpecialCoefficients<Real>::expm1, r) * r, r, r);
  const auto power = bit_cast<Real>(step + Format::encode(1)).named("power");
  const auto usual = bit_cast<Bits>(fma(power, expm1_r.named("expm1_r"), power - 1));
  Var<Bits> result(select(magnitude <= Format::min_normal, bits, usual), "result");
  if_(magnitude > Format::encode(normal_exp_limit<Real>), [&] {
    const auto is_negative = bits >= Format::sign && magnitude <= Format::infinity;
    result = select(is_negative, Format::encode(-1), bit_cast<Bits>(variate::exp(x)));
  });
  return bit_cast<Real>(result);
}

}  // namespace

template <class Real>
Value<BitsOf<Real>> unbounded_exp(Value<Real> x) {
  const Reduced<Real> reduced = reduce(x);
  return (bit_cast<BitsOf<Real>>(exp_near_zero(reduced.r)) + reduced.step).named("unbounded");
}

template Value<u32> unbounded_exp(Value<float> x);
template Value<u64> unbounded_exp(Value<double> x);

template <class Real>
Value<BitsOf<Real>> scaled_exp(const Sum<Real>& x, Value<Real> factor) {
  const Reduced<Real> reduced = reduce(x.head);
  const auto product = exp_near_zero(reduced.r + x.tail) * factor;
  return bounded(bit_cast<BitsOf<Real>>(product) + reduced.step, x.head);
}

template Value<u32> scaled_exp(const Sum<float>& x, Value<float> factor);
template Value<u64> scaled_exp(const Sum<double>& x, Value<double> factor);

}  // namespace variate::ir

namespace variate {

Value<float> exp(const Operand<float>& x) {
  return ir::library_call("exp", Native::exp, ir::exp_body<float>, x);
}

Value<double> exp(const Operand<double>& x) {
  return ir::library_call("exp", Native::exp, ir::exp_body<double>, x);
}

Value<float> expm1(const Operand<float>& x) {
  return ir::library_call("expm1", Native::none, ir::expm1_body<float>, x);
}

Value<double> expm1(const Operand<double>& x) {
  return ir::library_call("expm1", Native::none, ir::expm1_body<double>, x);
}

Value<float> exp2(const Operand<float>& x) {
  return ir::library_call("exp2", Native::none, ir::exp2_body<float>, x);
}

Value<double> exp2(const Operand<double>& x) {
  return ir::library_call("exp2", Native::none, ir::exp2_body<double>, x);
}

}  // namespace variate
