#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Takes out of their regions all instructions that reach neither a side effect nor the result,
/// whole branches, loops and locals included, and all that follow a break.
void remove_dead_code(Function& function);

}  // namespace variate::ir
