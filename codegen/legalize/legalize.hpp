#pragma once

#include "variate/codegen/legalize/floats.hpp"
#include "variate/codegen/legalize/word_memory.hpp"

namespace variate::codegen {

/// What a target and its printer can do. Anything that is missing is emulated with the same
/// results, so a target may claim less than it has.
struct Capabilities {
  /// No target is asked to convert an fp8.
  bool has_f16_conversion = true;
  bool has_bf16_conversion = true;
  /// Without it, an f32 fma is computed in f64, in fast math too.
  bool has_f32_fma = true;
  FloatFaults float_faults = {};
  /// Memory and arguments of every dtype. Without it they hold 32-bit words, though a target with
  /// wide integers keeps its arrays of 64-bit elements, and so their atomics.
  bool has_typed_memory = true;
  /// Values of 8 and 16 bits. A target without them must lack typed memory and both conversions.
  bool has_narrow_values = true;
  /// i64 and u64. A target without them must lack typed memory.
  bool has_wide_integers = true;
  bool has_mul_hi = true;
  /// The printer itself deals with division by zero, long shifts and the like.
  bool has_total_operations = true;
  /// Whether reaching a barrier may depend on a plain load of shared memory.
  bool has_uniform_shared_loads = true;
  bool has_calls = true;
  bool has_subgroups = true;
  bool has_float_atomics = true;
  bool has_shared_lines = true;
  /// Only CPUs have it, so it is the one thing that a target must claim.
  bool has_aes = false;
};

/// Runs the passes that rewrite what the target lacks. `placement` matters only where it has no
/// typed memory.
LegalProgram legalize(const ir::Program& program, const Capabilities& target,
                      const Placement& placement = {});

/// No pass emulates f64, so a target without it must refuse such a program.
bool uses_f64(const ir::Program& program);

}  // namespace variate::codegen
