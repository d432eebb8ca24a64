#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

// Elementary functions, written in the IR so that every device gives the same bits. They hold on
// the whole domain, subnormals included, and the only NaN that they yield is the positive quiet
// one with no payload. docs/math.md has their errors and special values.

Value<float> log(const Operand<float>& x);
Value<double> log(const Operand<double>& x);

/// log(x) with no test for special cases. Unless x is positive, finite and not subnormal, the
/// result means nothing.
Value<float> log_of_normal(const Operand<float>& x);
Value<double> log_of_normal(const Operand<double>& x);

Value<float> exp(const Operand<float>& x);
Value<double> exp(const Operand<double>& x);

Value<float> sin(const Operand<float>& x);
Value<double> sin(const Operand<double>& x);

Value<float> cos(const Operand<float>& x);
Value<double> cos(const Operand<double>& x);

template <class Real>
struct SinCos {
  Value<Real> sin;
  Value<Real> cos;
};

/// sin(x) and cos(x), for little more than the cost of one.
SinCos<float> sin_cos(const Operand<float>& x);
SinCos<double> sin_cos(const Operand<double>& x);

}  // namespace variate
