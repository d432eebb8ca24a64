#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

// Limits that turn a runaway kernel into an error, before it costs minutes in a compiler. They
// count each call as its function's body, since compilers inline it.

inline constexpr u64 max_operations = 50'000;
inline constexpr u64 max_nesting = 48;

/// As many as SPIR-V and WGSL allow.
inline constexpr u64 max_call_arguments = 255;

/// Throws a KernelError for a program with too many operations, or too deep a nesting.
void check_limits(const Program& program, SourceLine where);

/// Counts each call as its body. The count saturates just above `max_operations`.
u64 count_operations(const Program& program, const Function& function, const Region& region);

}  // namespace variate::ir
