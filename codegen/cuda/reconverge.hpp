#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen::cuda {

/// Puts a barrier between a loop that may poll an atomic and the next subgroup operation. Such a
/// loop lets the other lanes of its warp run ahead, yet the ptxas of CUDA 12 and 13 takes the warp
/// to be whole again afterwards, and drops the wait from `__shfl_sync`.
ir::Program reconverge(const ir::Program& program);

}  // namespace variate::codegen::cuda
