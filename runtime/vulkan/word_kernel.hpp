#pragma once

#include "variate/runtime/backend.hpp"

namespace variate::runtime::vulkan {

using Load = std::function<std::unique_ptr<Executable>(const ir::Program&)>;

/// For a device that lacks 8-bit or 16-bit types: gives `load` the program rewritten without them.
/// Each Memory must begin and end on a 32-bit word.
std::unique_ptr<Executable> load_in_words(const ir::Program& program, const Load& load);

}  // namespace variate::runtime::vulkan
