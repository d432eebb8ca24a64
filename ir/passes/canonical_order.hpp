#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

// C++ compilers evaluate the operands of `f(x) + g(y)` in different orders, so the order of a trace
// depends on the compiler. These two passes remove that dependence.

/// Sorts the instructions between each two statements by when they are first needed, and numbers
/// all instructions in the order in which they stand. The function must have no dead code.
void order_instructions(Function& function);

/// Sorts functions, tables and shared arrays by their first use, callees first, and drops the
/// unused ones.
void order_definitions(Program& program);

}  // namespace variate::ir
