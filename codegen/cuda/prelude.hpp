#pragma once

#include <span>

#include "variate/codegen/c_like/definitions.hpp"

namespace variate::codegen::cuda {

/// The types and helpers that generated CUDA may use.
std::span<const Definition> prelude();

}  // namespace variate::codegen::cuda
