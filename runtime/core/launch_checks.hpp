#pragma once

#include <span>

#include "variate/runtime/core/backend.hpp"

// The checks of a launch. Each throws an InputError that names the cause and the cure.
namespace variate::runtime {

/// The workgroups along each axis.
Extent grid_for(const ir::Program& program, Extent invocations);

/// Checks the number of the caller's own arguments. `has_report` is for a checked kernel.
void check_count(const ir::Program& program, bool has_report, std::span<const Argument> given);

/// Checks the types and the owners of arguments that lie as the program's parameters do.
void check_arguments(const ir::Program& program, const Backend& backend,
                     std::span<const Argument> arguments);

}  // namespace variate::runtime
