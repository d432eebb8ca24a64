#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Moves pure instructions out of the loops that do not change them, so that work on a
/// distribution's parameters is done once however many values follow. Nothing leaves a branch.
/// `program` holds the functions that `function` calls.
void hoist_invariants(const Program& program, Function& function);

}  // namespace variate::ir
