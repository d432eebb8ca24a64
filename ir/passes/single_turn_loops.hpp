#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Replaces each loop whose only break is its last instruction with its body. Full unrolling
/// leaves such loops.
void dissolve_single_turn_loops(Function& function);

}  // namespace variate::ir
