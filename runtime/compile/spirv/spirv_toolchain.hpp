#pragma once

#include <string_view>

#include "variate/runtime/compile/toolchain/toolchain.hpp"

namespace variate::runtime::spirv {

/// The targets `spirv-asm` and `spirv`. They suit any Vulkan 1.2 device with buffer addresses, so
/// they emulate every operation that Vulkan does not promise to round exactly.
const Toolchain& toolchain();

/// Assembles, validates and optimises SPIR-V for Vulkan 1.2, through the cache.
Binary assemble(std::string_view name, std::string_view text);

}  // namespace variate::runtime::spirv
