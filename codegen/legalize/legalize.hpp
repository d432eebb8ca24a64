#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// The operations that a target lacks. Any may be named for any target, as no result changes.
struct Lacking {
  bool f16_conversion = false;
  bool bf16_conversion = false;
  /// Its replacement computes in f64.
  bool f32_fma = false;
};

/// The program, with calls of functions written in the IR in place of what is lacking.
ir::Program legalize(const ir::Program& program, const Lacking& lacking);

}  // namespace variate::codegen
