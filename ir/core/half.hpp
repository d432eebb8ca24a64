#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

/// Rounds a float to the nearest half on the host, with ties to even. A NaN stays a NaN.
f16 to_f16(float value);
bf16 to_bf16(float value);

/// Widens a half on the host, which is exact.
float to_float(f16 value);
float to_float(bf16 value);

}  // namespace variate
