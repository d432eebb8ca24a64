#pragma once

#include <span>

#include "variate/ir/core/any_value.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Internal, like all of this header: the partial derivative of a function of the math library by
/// its argument number `k`, given its arguments and its result.
using MathSlope = AnyValue (*)(std::span<const AnyValue> x, AnyValue y, std::size_t k);

/// Null for any other function, and for those that round.
MathSlope math_slope_of(const Function& function);

/// digamma(x) - log(x) for a positive x. It keeps its relative precision where x is large.
AnyValue digamma_excess(AnyValue x);

/// The same at less cost, for an x of at least 8 in f32 or 16 in f64.
AnyValue digamma_excess_of_large(AnyValue x);

}  // namespace variate::ir
