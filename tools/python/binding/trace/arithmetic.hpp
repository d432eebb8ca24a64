#pragma once

#include "variate/ir/core/any_value.hpp"

/// The operators that mean something else in NumPy than in C++. Both operands have one dtype.
namespace variate::python {

/// Rounds the quotient down. An integer divided by 0 gives 0.
AnyValue floor_divide(AnyValue a, AnyValue b, SourceLine where);
/// It has the divisor's sign.
AnyValue floor_remainder(AnyValue a, AnyValue b, SourceLine where);
/// It has the dividend's sign, and is exact for floats too.
AnyValue truncated_remainder(AnyValue a, AnyValue b, SourceLine where);

/// A count that is negative, or not below the width, shifts every bit out.
AnyValue shift_left(AnyValue a, AnyValue count, SourceLine where);
AnyValue shift_right(AnyValue a, AnyValue count, SourceLine where);

/// It wraps. A negative exponent gives the true power, rounded toward zero.
AnyValue integer_power(AnyValue base, AnyValue exponent, SourceLine where);

AnyValue copy_sign(AnyValue magnitude, AnyValue sign, SourceLine where);

}  // namespace variate::python
