#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen::spirv {

/// Rewrites each operation that SPIR-V lacks or leaves undefined on some inputs, so that every one
/// that remains is a single instruction.
ir::Program lower(const ir::Program& program);

}  // namespace variate::codegen::spirv
