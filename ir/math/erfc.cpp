#include "variate/ir/front/front.hpp"
#include "variate/ir/math/extended.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate::ir {
namespace {

/// After Shepherd and Laframboise, "Chebyshev approximation of (1 + 2x) exp(x^2) erfc x" (1981).
template <class Real>
Value<Real> scaled_erfc_body(Value<Real> x) {
  using Constants = SpecialCoefficients<Real>;
  const auto q = (x / (x + Constants::erfc_pivot) - 0.5).named("q");
  return (1 + polynomial(Constants::erfc, q)) / fma(x, 2, 1);
}

template <class Real>
Value<Real> erfc_body(Value<Real> x) {
  using Format = FloatFormat<Real>;
  using Bits = BitsOf<Real>;
  const auto bits = bit_cast<Bits>(x).named("bits");
  const auto magnitude = (bits & ~Format::sign).named("magnitude");
  const auto a = bit_cast<Real>(min(magnitude, Format::encode(64))).named("a");
  const auto upper = scaled_exp(exact_product(a, -a), variate::scaled_erfc(a)).named("upper");
  const auto lower = bit_cast<Bits>(2 - bit_cast<Real>(upper));
  const auto of_number = select(magnitude < Format::encode(0x1p-56), Format::encode(1),
                                select(bits < Format::sign, upper, lower));
  return bit_cast<Real>(select(magnitude > Format::infinity, Format::quiet_nan, of_number));
}

}  // namespace
}  // namespace variate::ir

namespace variate {

Value<float> erfc(const Operand<float>& x) {
  return ir::library_call("erfc", Native::none, ir::erfc_body<float>, x);
}

Value<double> erfc(const Operand<double>& x) {
  return ir::library_call("erfc", Native::none, ir::erfc_body<double>, x);
}

Value<float> scaled_erfc(const Operand<float>& x) {
  return ir::library_call("scaled_erfc", Native::none, ir::scaled_erfc_body<float>, x);
}

Value<double> scaled_erfc(const Operand<double>& x) {
  return ir::library_call("scaled_erfc", Native::none, ir::scaled_erfc_body<double>, x);
}

}  // namespace variate
