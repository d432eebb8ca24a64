#pragma once

#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"

namespace variate::ir {

/// The sine and the cosine of an angle within about pi / 4 of zero. Unlike a device's own, this
/// sine keeps its relative precision in fast math.
template <class Real>
SinCos<Real> sin_cos_near_zero(Value<Real> r) {
  using Constants = Coefficients<Real>;
  const auto square = (r * r).named("square");
  return {fma(polynomial(Constants::sin, square), r * square, r).named("sin_rest"),
          fma(polynomial(Constants::cos, square), square, 1).named("cos_rest")};
}

}  // namespace variate::ir
