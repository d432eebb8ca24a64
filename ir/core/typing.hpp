#pragma once

#include <string>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// What is wrong with the operands, immediate or type of an instruction of `function`, in words for
/// the kernel's author. Empty if nothing is. Its operands must exist.
std::string type_error(const Program& program, const Function& function,
                       const Instruction& instruction);

/// Whether only a kernel's own body may hold it, because it would make a function impure.
bool needs_kernel(Op op);

}  // namespace variate::ir
