#pragma once

#include "variate/codegen/legalize/floats.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

/// How a device's own instructions treat one float type.
struct FloatBehaviour {
  codegen::Inexact inexact;
  /// Whether it treats subnormal operands or results as zero.
  bool flushes_subnormals = false;
};

/// Runs one small kernel on f32 or f64 values, and compares its results with the IR's. While this
/// runs, `backend` must load programs with nothing named as Inexact. Throws an Error if sums or
/// products are not rounded to even, since every workaround is built on them.
FloatBehaviour probe_floats(Backend& backend, DType dtype);

}  // namespace variate::runtime
