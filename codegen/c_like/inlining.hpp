#pragma once

#include <vector>

#include "variate/ir/program.hpp"

namespace variate::codegen {

/// For each instruction, whether its value is written out where it is used, and not declared.
///
/// Leaves always are. Any other value is declared if it has a name, if it would be computed twice
/// or once a turn of a loop, if it would make an expression too long, or if it reads something that
/// may be written before its last use.
std::vector<bool> choose_inlined(const ir::Program& program, const ir::Function& function);

}  // namespace variate::codegen
