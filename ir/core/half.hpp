#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

/// Rounds a float to the nearest half on the host, with ties to even. A NaN stays a NaN.
f16 to_f16(float value);
bf16 to_bf16(float value);

/// The same for fp8. e4m3 has no infinity, so there a number that overflows becomes NaN.
e4m3 to_e4m3(float value);
e5m2 to_e5m2(float value);

/// Widens a half or an fp8 on the host, which is exact.
float to_float(f16 value);
float to_float(bf16 value);
float to_float(e4m3 value);
float to_float(e5m2 value);

namespace ir {

/// Internal: the layout of a float with a shorter exponent than f32's, so f16 or an fp8.
struct NarrowFormat {
  explicit NarrowFormat(DType dtype);

  u32 width;
  u32 mantissa_width;
  /// f32's exponent bias minus its own.
  u32 bias_gap;
  /// The magnitude that an overflow gives, which is the least that is not finite.
  u32 overflow;
  u32 nan;

  float least_subnormal() const;
};

/// Internal: the conversions above, for a narrow float whose dtype is chosen at run time.
u32 narrow_bits(DType dtype, float value);
float widen(DType dtype, u32 bits);

}  // namespace ir
}  // namespace variate
