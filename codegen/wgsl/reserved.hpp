#pragma once

#include <string_view>

namespace variate::codegen::wgsl {

/// WGSL's keywords and reserved words, and the names that the dialect relies on.
bool is_reserved(std::string_view name);

}  // namespace variate::codegen::wgsl
