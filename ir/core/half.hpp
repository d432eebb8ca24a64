#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

/// Rounds to the nearest, ties to even. A NaN stays a NaN.
f16 to_f16(float value);
bf16 to_bf16(float value);

float to_float(f16 value);
float to_float(bf16 value);

}  // namespace variate
