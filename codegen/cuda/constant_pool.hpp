#pragma once

#include <optional>
#include <string_view>

#include "variate/ir/core/program.hpp"

namespace variate::codegen::cuda {

inline constexpr std::string_view constant_pool_name = "f64_coefficients";

/// Moves the f64 constants of fmas into one table, or returns nothing if there are none.
///
/// An instruction has room for only the upper half of one. A literal therefore costs two moves
/// before each use, and an entry of constant memory one.
std::optional<ir::Program> pool_constants(const ir::Program& program);

}  // namespace variate::codegen::cuda
