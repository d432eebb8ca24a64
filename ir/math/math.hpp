#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

// Elementary functions, written in the IR so that every device gives the same bits. They hold on
// the whole domain, subnormals included, and the only NaN that they yield is the positive quiet
// one with no payload. docs/math.md has their errors and special values.

/// The natural logarithm.
Value<float> log(const Operand<float>& x);
Value<double> log(const Operand<double>& x);

/// log(x) with no test for special cases. Unless x is positive, finite and not subnormal, the
/// result is unspecified.
Value<float> log_of_normal(const Operand<float>& x);
Value<double> log_of_normal(const Operand<double>& x);

/// e to the power x.
Value<float> exp(const Operand<float>& x);
Value<double> exp(const Operand<double>& x);

/// log(1 + x) and exp(x) - 1, which keep their relative precision near 0.
Value<float> log1p(const Operand<float>& x);
Value<double> log1p(const Operand<double>& x);
Value<float> expm1(const Operand<float>& x);
Value<double> expm1(const Operand<double>& x);

/// x to the power y, with C's special cases. Where an error of |y log(x)| ulps will do,
/// exp(y * log(x)) is cheaper.
Value<float> pow(const Operand<float>& x, const Operand<float>& y);
Value<double> pow(const Operand<double>& x, const Operand<double>& y);

/// The sine of an angle in radians.
Value<float> sin(const Operand<float>& x);
Value<double> sin(const Operand<double>& x);

/// The cosine of an angle in radians.
Value<float> cos(const Operand<float>& x);
Value<double> cos(const Operand<double>& x);

/// The tangent of an angle in radians.
Value<float> tan(const Operand<float>& x);
Value<double> tan(const Operand<double>& x);

/// What `sin_cos` returns.
template <class Real>
struct SinCos {
  Value<Real> sin;
  Value<Real> cos;
};

/// sin(x) and cos(x), for little more than the cost of one.
SinCos<float> sin_cos(const Operand<float>& x);
SinCos<double> sin_cos(const Operand<double>& x);

/// The complementary error function, 1 - erf(x).
Value<float> erfc(const Operand<float>& x);
Value<double> erfc(const Operand<double>& x);

/// exp(x^2) erfc(x), which falls only as 1 / x. It tests nothing, and x must be from 0 to 2^100.
Value<float> scaled_erfc(const Operand<float>& x);
Value<double> scaled_erfc(const Operand<double>& x);

/// The inverse of the standard normal CDF.
Value<float> normal_quantile(const Operand<float>& p);
Value<double> normal_quantile(const Operand<double>& p);

/// The logarithm of the gamma function's magnitude.
Value<float> lgamma(const Operand<float>& x);
Value<double> lgamma(const Operand<double>& x);

}  // namespace variate
