#pragma once

#include "variate/ir/program.hpp"

namespace variate::ir {

/// For each instruction, whether it is a barrier, or a branch or a loop that holds one.
std::vector<bool> find_barriers(const Function& kernel);

/// Throws a KernelError at a barrier that some invocations of a workgroup might not reach. The way
/// to one may depend on constants, scalar arguments, the workgroup's index and In buffers alone.
void check_barriers(const Program& program);

}  // namespace variate::ir
