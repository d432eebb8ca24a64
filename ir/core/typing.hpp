#pragma once

#include <string>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Checks the operands, immediate and type of an instruction of `function`. Returns a message for
/// the kernel's author, or an empty string if all is well. The operands must exist.
std::string type_error(const Program& program, const Function& function,
                       const Instruction& instruction);

/// Whether only a kernel's own body may hold it, because it would make a function impure.
bool needs_kernel(Op op);

}  // namespace variate::ir
