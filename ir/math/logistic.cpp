// The logistic function and tanh, which are both a quotient by 1 + n for an exponential n.

#include <numbers>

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

/// 1 / d to 13 bits, for d from 1 to 2^125.5. Callers correct their quotient by its residual, which
/// takes fewer instructions on a GPU than a division does, and no branch.
Value<float> rough_reciprocal(Value<float> d) {
  using Format = FloatFormat<float>;
  // Negating the bits negates the logarithm. The offset, 5 - sqrt(24), centres an error of 5%.
  constexpr auto offset =
      static_cast<u32>((5 - 2 * std::numbers::sqrt2 * std::numbers::sqrt3) * Format::min_normal);
  const auto guess = bit_cast<float>(2 * Format::encode(1) - offset - bit_cast<u32>(d));
  const auto error = fma(-d, guess, 1).named("error");
  return fma(guess, fma(error, error, error), guess).named("inverse");
}

Value<double> rough_reciprocal(Value<double> d) {
  return (1 / d).named("inverse");
}

/// expm1(2a) / 2 for a from 0 to 20. It is shorter than `expm1`, because tanh needs ever less of
/// its precision as a grows.
template <class Real>
Value<Real> half_expm1_of_twice(Value<Real> a) {
  using Format = FloatFormat<Real>;
  constexpr auto& ln2 = Coefficients<Real>::ln2;
  // With the bias in the sum's low bits, one shift makes 2^k.
  constexpr Real rounder = Format::rounder + Format::bias;
  const auto rounded = fma(a, 2 * std::numbers::log2e_v<Real>, rounder).named("rounded");
  const auto k = (rounded - rounder).named("k");
  Value<Real> r = fma(k, -ln2[0] / 2, a).named("r");
  // The f32 nearest log(2) happens to be near enough.
  if constexpr (std::same_as<Real, double>) {
    r = fma(k, -ln2[1] / 2, r);
  }
  const auto of_r = fma(polynomial(SpecialCoefficients<Real>::tanh, r) * r, r, r).named("of_r");
  const auto power = bit_cast<Real>(bit_cast<BitsOf<Real>>(rounded) << Format::mantissa_width);
  return fma(power.named("power"), of_r, fma(power, 0.5, -0.5));
}

/// n / (1 + n), where n is expm1(2 |x|) / 2.
template <class Real>
Value<Real> tanh_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  const auto magnitude = magnitude_of(x);
  const auto a = bit_cast<Real>(min(magnitude, Format::encode(20))).named("a");
  const auto n = half_expm1_of_twice(a).named("n");
  const auto inverse = rough_reciprocal(1 + n);
  const auto quotient = (n * inverse).named("quotient");
  // The residual is that of the exact 1 + n.
  const auto usual = fma(fma(-quotient, n, n - quotient), inverse, quotient);
  const auto is_itself = magnitude < Format::encode(0x1p-30);
  return with_sign_of(x, select(is_itself, magnitude, bit_cast<BitsOf<Real>>(usual)));
}

/// 1 / (1 + n), where n is exp(-x).
template <class Real>
Value<Real> sigmoid_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto n = bit_cast<Real>(unbounded_exp(-x)).named("n");
  const auto inverse = rough_reciprocal(1 + n);
  // The residual is that of the exact 1 + n.
  const auto usual = fma(fma(-inverse, n, 1) - inverse, inverse, inverse);
  Var<Bits> result(bit_cast<Bits>(usual), "result");
  if_(magnitude_of(x) > Format::encode(normal_exp_limit<Real>), [&] {
    const auto is_positive = bit_cast<Bits>(x) <= Format::infinity;
    result = select(is_positive, Format::encode(1), bit_cast<Bits>(variate::exp(x)));
  });
  return bit_cast<Real>(result);
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> tanh(const Operand<float>& x) {
  return ir::library_call("tanh", Native::none, ir::tanh_body<float>, x);
}

Value<double> tanh(const Operand<double>& x) {
  return ir::library_call("tanh", Native::none, ir::tanh_body<double>, x);
}

Value<float> sigmoid(const Operand<float>& x) {
  return ir::library_call("sigmoid", Native::none, ir::sigmoid_body<float>, x);
}

Value<double> sigmoid(const Operand<double>& x) {
  return ir::library_call("sigmoid", Native::none, ir::sigmoid_body<double>, x);
}

}  // namespace variate
