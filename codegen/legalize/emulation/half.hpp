#pragma once

#include "variate/ir/front/value.hpp"

namespace variate::codegen {

// Conversions between f32 and the bits of f16 and bf16. They round to the nearest even, keep a NaN
// a NaN, and do no arithmetic on subnormal floats.

Value<u16> round_to_f16(Value<float> x);
Value<u16> round_to_bf16(Value<float> x);
Value<float> widen_f16(Value<u16> bits);
Value<float> widen_bf16(Value<u16> bits);

}  // namespace variate::codegen
