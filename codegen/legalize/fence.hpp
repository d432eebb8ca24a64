#pragma once

#include "variate/ir/program.hpp"

namespace variate::codegen {

/// WGSL cannot forbid a compiler to regroup float arithmetic, as in (a + b) - a. But none can see
/// through an xor with a number that it does not know, so each float constant and each float result
/// is passed through one.
///
/// The program gains a last parameter, a u32, which every launch must set to 0. Under fast math
/// nothing else changes. This comes after `legalize_floats`.
ir::Program fence_floats(const ir::Program& program);

}  // namespace variate::codegen
