#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// Makes each workgroup copy into shared memory the small tables that a loop of the kernel reads.
/// A GPU's cache serves a warp one line at a time, where shared memory serves all its banks at
/// once.
ir::Program stage_tables(const ir::Program& program);

}  // namespace variate::codegen
