#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen::wgsl {

/// WGSL lets a barrier depend on shared memory only through `workgroupUniformLoad`, which takes no
/// atomic. So each load that steers one is passed through a cell that is marked as uniform. The
/// program is in 32-bit words.
ir::Program make_loads_uniform(ir::Program program);

}  // namespace variate::codegen::wgsl
