#pragma once

#include "variate/ir/front/value.hpp"

namespace variate::codegen {

// Conversions between f32 and the narrow floats. They round to the nearest even, keep a NaN a NaN,
// and do no arithmetic on subnormal floats.

AnyValue round_to_narrow(DType to, Value<float> x);
Value<float> widen_narrow(AnyValue x);

}  // namespace variate::codegen
