#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::vulkan {

using Load = std::function<std::unique_ptr<Executable>(const ir::Program&)>;

/// Whether it does more with 8-bit or 16-bit integers than to move and convert them.
bool computes_with_narrow_types(const ir::Program& program);

/// For a device that lacks 8-bit or 16-bit types: gives `load` the program rewritten without them.
/// The whole of each 32-bit word that a buffer touches must be memory of the device.
std::unique_ptr<Executable> load_in_words(const ir::Program& program, const Load& load);

}  // namespace variate::runtime::vulkan
