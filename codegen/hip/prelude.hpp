#pragma once

#include <span>

#include "variate/codegen/c_like/definitions.hpp"

namespace variate::codegen::hip {

/// The types and helpers that generated HIP may use. CUDA's built-in functions are among them,
/// written with Clang's builtins.
std::span<const Definition> prelude();

}  // namespace variate::codegen::hip
