#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// For each instruction, whether it is a barrier, or a branch or a loop that holds one.
std::vector<bool> find_barriers(const Function& kernel);

/// Throws a KernelError at a barrier that some invocations of a workgroup might not reach. The way
/// to one may depend on constants, scalar arguments, the workgroup's index, In buffers, and shared
/// arrays between two barriers where nothing stores to them.
void check_barriers(const Program& program);

/// The loads of shared memory that the way to some barrier may depend on. All of the workgroup
/// makes each together, and gets the same value.
std::vector<ValueId> find_steering_loads(const Program& program);

}  // namespace variate::ir
