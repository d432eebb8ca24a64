#pragma once

#include <string_view>

#include "variate/codegen/c_like/definitions.hpp"

namespace variate::codegen::cuda {

/// Whether generated CUDA must not declare this identifier. CUDA's other functions and types may be
/// hidden freely, since all is declared inside a namespace.
bool is_reserved(std::string_view name, std::span<const Definition> prelude);

}  // namespace variate::codegen::cuda
