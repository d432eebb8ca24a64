#include <numbers>

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

// After Giles, "Approximating the erfinv function" (2011): z / (2p - 1) is a smooth function of
// w = -log(4p(1 - p)). tools/generate/fit/special.py has the same pieces.

constexpr double near_tail_end = 25;
constexpr double near_tail_origin = 0.3125;
constexpr double far_tail_origin = 0.125;

template <class Real>
Value<Real> in_tails(Value<Real> p) {
  using Format = FloatFormat<Real>;
  using Constants = SpecialCoefficients<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(p).named("bits");
  // Only the logarithm may see a p that is subnormal.
  const auto product = select(bits < Format::encode(0x1p-60), bits, bit_cast<Bits>(fma(-p, p, p)));
  const auto w = (-2 * std::numbers::ln2 - variate::log(bit_cast<Real>(product))).named("w");
  const auto root = sqrt(w).named("root");
  const auto inverse = (1 / root).named("inverse");
  Var<Real> ratio(polynomial(Constants::quantile_near_tail, inverse - near_tail_origin), "ratio");
  if_(w > near_tail_end,
      [&] { ratio = polynomial(Constants::quantile_far_tail, inverse - far_tail_origin); });
  const auto z = bit_cast<Bits>(fma(p, 2, -1) * ratio * root);

  const auto of_one =
      select(bits == Format::encode(1), Value<Bits>(Format::infinity), Format::quiet_nan);
  const auto of_nonzero = select(bits < Format::encode(1), z, of_one);
  return bit_cast<Real>(
      select((bits & ~Format::sign) == 0, Format::sign | Format::infinity, of_nonzero));
}

template <class Real>
Value<Real> normal_quantile_body(Value<Real> p) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  // Scaling p(1 - p) centres the polynomial's argument with no subtraction.
  constexpr Real scale = 91.03958037410692;            // 4 exp(6.25 / 2)
  constexpr Bits first = Format::encode(0.000482846);  // Here w is 6.25.
  constexpr Bits last = Format::encode(1 - 0.000482846);
  const auto v = variate::log_of_normal(fma(-p, p, p) * scale).named("v");
  Var<Real> z(fma(p, 2, -1) * polynomial(SpecialCoefficients<Real>::quantile_centre, v), "z");
  if_(bit_cast<Bits>(p) - first > last - first,
      [&] { z = library_call<Real>("normal_quantile_tails", Native::none, in_tails<Real>, p); });
  return z;
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> normal_quantile(const Operand<float>& p) {
  return ir::library_call("normal_quantile", Native::none, ir::normal_quantile_body<float>, p);
}

Value<double> normal_quantile(const Operand<double>& p) {
  return ir::library_call("normal_quantile", Native::none, ir::normal_quantile_body<double>, p);
}

}  // namespace variate
