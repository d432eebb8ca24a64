#pragma once

#include "variate/codegen/legalize/word_memory.hpp"

namespace variate::codegen {

bool uses_f64(const ir::Program& program);

/// A program without f64, for a target that has only bool, i32, u32 and f32, and no mul_hi.
WordProgram lower_to_words(const ir::Program& program, const Placement& placement = {});

}  // namespace variate::codegen
