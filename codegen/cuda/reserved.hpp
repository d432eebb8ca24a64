#pragma once

#include <string_view>

#include "variate/codegen/c_like/definitions.hpp"

namespace variate::codegen::cuda {

/// Whether generated CUDA must not declare this identifier. CUDA's other functions and types may be
/// hidden freely, since all is declared inside a namespace.
bool is_reserved(std::string_view name, std::span<const Definition> prelude);

/// Whether CUDA, HIP or the C headers that come with them have a type, a variable, a namespace or a
/// macro of this name, so that no function outside a namespace can.
bool is_global(std::string_view name);

}  // namespace variate::codegen::cuda
