#pragma once

#include "variate/ir/core/program.hpp"

// The steps by which the builder finishes what it has traced, in the order in which they run. They
// edit the IR in place. Each has its own source file.
namespace variate::ir {

/// Removes the instructions that feed neither a side effect nor the result, including entire
/// branches, loops and locals, and everything that follows a break.
void remove_dead_code(Function& function);

/// Replaces a loop by its body if its only break comes last. Full unrolling leaves such loops.
void remove_single_iteration_loops(Function& function);

/// Moves loop-invariant pure instructions out of loops, so that work on a distribution's parameters
/// is done once. Nothing leaves a branch. `program` holds the functions that `function` calls.
void hoist_invariants(const Program& program, Function& function);

// C++ compilers evaluate the operands of `f(x) + g(y)` in different orders, so the order of a trace
// depends on the compiler. The last two steps remove that dependence.

/// Sorts the instructions between each two statements by when they are first needed, and numbers
/// all instructions in program order. The function must have no dead code.
void order_instructions(Function& function);

/// Sorts functions, tables and shared arrays by their first use, callees first, and drops the
/// unused ones.
void order_definitions(Program& program);

}  // namespace variate::ir
