#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// For each instruction, whether it is a barrier, or a branch or a loop that contains one.
std::vector<bool> find_barriers(const Function& kernel);
/// The same for all that a workgroup reaches together, which includes the subgroup operations.
std::vector<bool> find_collectives(const Function& kernel);

/// Throws a KernelError at a barrier, or another instruction with `Reach::all`, that some
/// invocations of a workgroup might miss. Reaching one may depend on constants, scalar arguments,
/// the workgroup's index, In buffers, and shared arrays that no one is storing to.
void check_barriers(const Program& program);

/// The loads of shared memory that may decide whether a barrier is reached. The whole workgroup
/// executes each of them together, and gets the same value.
std::vector<ValueId> find_loads_controlling_barriers(const Program& program);

}  // namespace variate::ir
