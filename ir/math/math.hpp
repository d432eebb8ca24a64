#pragma once

#include "variate/ir/front/value.hpp"
#include "variate/ir/math/basic.hpp"
#include "variate/ir/math/elementwise.hpp"

namespace variate {

// Elementary functions, written in the IR so that every device gives the same bits. They hold on
// the whole domain, subnormals included, and the only NaN that they yield is the positive quiet
// one with no payload. docs/math.md has their errors and special values.
//
// Each is defined for one f32 and for one f64, and its template extends those to everything else.

/// The natural logarithm.
Value<float> log(const Operand<float>& x);
Value<double> log(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> log(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"log", log, log}, x, where);
}

/// log(x) with no test for special cases. Unless x is positive, finite and not subnormal, the
/// result is unspecified.
Value<float> log_of_normal(const Operand<float>& x);
Value<double> log_of_normal(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> log_of_normal(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"log_of_normal", log_of_normal, log_of_normal}, x, where);
}

/// The logarithm to base 2. It is exact for a power of two.
Value<float> log2(const Operand<float>& x);
Value<double> log2(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> log2(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"log2", log2, log2}, x, where);
}

/// log(1 + x), which keeps its relative precision near 0.
Value<float> log1p(const Operand<float>& x);
Value<double> log1p(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> log1p(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"log1p", log1p, log1p}, x, where);
}

/// e to the power x.
Value<float> exp(const Operand<float>& x);
Value<double> exp(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> exp(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"exp", exp, exp}, x, where);
}

/// 2 to the power x. It is exact for an integer.
Value<float> exp2(const Operand<float>& x);
Value<double> exp2(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> exp2(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"exp2", exp2, exp2}, x, where);
}

/// exp(x) - 1, which keeps its relative precision near 0.
Value<float> expm1(const Operand<float>& x);
Value<double> expm1(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> expm1(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"expm1", expm1, expm1}, x, where);
}

/// x to the power y, with C's special cases. Where an error of |y log(x)| ulps will do,
/// exp(y * log(x)) is cheaper. A scalar beside a line stands for every element.
Value<float> pow(const Operand<float>& x, const Operand<float>& y);
Value<double> pow(const Operand<double>& x, const Operand<double>& y);
template <class X, class Y>
  requires LineHalfOrAny<X> || LineHalfOrAny<Y>
MathResult<X, Y> pow(const X& x, const Y& y, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"pow", pow, pow}, x, y, where);
}

/// 1 / sqrt(x). It is infinite for a zero, with the same sign, and NaN below that.
Value<float> rsqrt(const Operand<float>& x);
Value<double> rsqrt(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> rsqrt(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"rsqrt", rsqrt, rsqrt}, x, where);
}

/// The sine of an angle in radians.
Value<float> sin(const Operand<float>& x);
Value<double> sin(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> sin(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"sin", sin, sin}, x, where);
}

/// The cosine of an angle in radians.
Value<float> cos(const Operand<float>& x);
Value<double> cos(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> cos(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"cos", cos, cos}, x, where);
}

/// The tangent of an angle in radians.
Value<float> tan(const Operand<float>& x);
Value<double> tan(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> tan(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"tan", tan, tan}, x, where);
}

/// What `sin_cos` returns: two Values, two Lines or two AnyValues.
template <class Handle>
struct SinCosOf {
  Handle sin;
  Handle cos;
};

/// What `sin_cos` returns for a scalar.
template <class Real>
using SinCos = SinCosOf<Value<Real>>;

/// sin(x) and cos(x), for little more than the cost of one.
SinCos<float> sin_cos(const Operand<float>& x);
SinCos<double> sin_cos(const Operand<double>& x);
template <LineHalfOrAny X>
SinCosOf<MathResult<X>> sin_cos(const X& x, SourceLine where = SourceLine::here()) {
  // The two calls for each element are equal, so tracing merges them.
  const auto sine = [](const auto& angle) { return sin_cos(angle).sin; };
  const auto cosine = [](const auto& angle) { return sin_cos(angle).cos; };
  const ir::MathOperand angles = ir::math_operand(x, where);
  return {MathResult<X>(ir::apply_math({"sin_cos", sine, sine}, angles, where)),
          MathResult<X>(ir::apply_math({"sin_cos", cosine, cosine}, angles, where))};
}

/// The angle from -pi / 2 to pi / 2 whose sine is x. It is NaN unless x is from -1 to 1.
Value<float> asin(const Operand<float>& x);
Value<double> asin(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> asin(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"asin", asin, asin}, x, where);
}

/// The angle from 0 to pi whose cosine is x. It is NaN unless x is from -1 to 1.
Value<float> acos(const Operand<float>& x);
Value<double> acos(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> acos(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"acos", acos, acos}, x, where);
}

/// The angle from -pi / 2 to pi / 2 whose tangent is x.
Value<float> atan(const Operand<float>& x);
Value<double> atan(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> atan(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"atan", atan, atan}, x, where);
}

/// The angle from -pi to pi of the point (x, y), with C's special cases. A scalar beside a line
/// stands for every element.
Value<float> atan2(const Operand<float>& y, const Operand<float>& x);
Value<double> atan2(const Operand<double>& y, const Operand<double>& x);
template <class Y, class X>
  requires LineHalfOrAny<Y> || LineHalfOrAny<X>
MathResult<Y, X> atan2(const Y& y, const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"atan2", atan2, atan2}, y, x, where);
}

/// The hyperbolic tangent.
Value<float> tanh(const Operand<float>& x);
Value<double> tanh(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> tanh(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"tanh", tanh, tanh}, x, where);
}

/// The logistic function, 1 / (1 + exp(-x)). It keeps its relative precision for negative x.
Value<float> sigmoid(const Operand<float>& x);
Value<double> sigmoid(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> sigmoid(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"sigmoid", sigmoid, sigmoid}, x, where);
}

/// The error function.
Value<float> erf(const Operand<float>& x);
Value<double> erf(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> erf(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"erf", erf, erf}, x, where);
}

/// The complementary error function, 1 - erf(x).
Value<float> erfc(const Operand<float>& x);
Value<double> erfc(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> erfc(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"erfc", erfc, erfc}, x, where);
}

/// exp(x^2) erfc(x), which falls only as 1 / x. It tests nothing, and x must be from 0 to 2^100.
Value<float> scaled_erfc(const Operand<float>& x);
Value<double> scaled_erfc(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> scaled_erfc(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"scaled_erfc", scaled_erfc, scaled_erfc}, x, where);
}

/// The inverse of the standard normal CDF.
Value<float> normal_quantile(const Operand<float>& p);
Value<double> normal_quantile(const Operand<double>& p);
template <LineHalfOrAny X>
MathResult<X> normal_quantile(const X& p, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"normal_quantile", normal_quantile, normal_quantile}, p, where);
}

/// The logarithm of the gamma function's magnitude.
Value<float> lgamma(const Operand<float>& x);
Value<double> lgamma(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> lgamma(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"lgamma", lgamma, lgamma}, x, where);
}

/// Rounds a float up to a whole number.
Value<float> ceil(const Operand<float>& x);
Value<double> ceil(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> ceil(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"ceil", ceil, ceil}, x, where);
}

/// Rounds a float toward zero to a whole number.
Value<float> trunc(const Operand<float>& x);
Value<double> trunc(const Operand<double>& x);
template <LineHalfOrAny X>
MathResult<X> trunc(const X& x, SourceLine where = SourceLine::here()) {
  return ir::elementwise({"trunc", trunc, trunc}, x, where);
}

}  // namespace variate
