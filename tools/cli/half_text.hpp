#pragma once

#include <string_view>

#include "variate/ir/core/type.hpp"

namespace variate::cli {

/// The fewest digits that read back as the same value, whether they are rounded to 16 bits at once
/// or through an f32. Each answer is worked out once and kept. Not thread-safe.
std::string_view shortest_text(f16 value);
std::string_view shortest_text(bf16 value);

}  // namespace variate::cli
