#pragma once

#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/cache/cache.hpp"

namespace variate::runtime {

/// SPIR-V assembly as a binary: validated for Vulkan 1.2, optimised, and validated again.
Binary assemble_spirv(std::string_view name, std::string_view text);

// For any Vulkan 1.2 device with buffer addresses, so with exact math all in software.

std::string emit_spirv(const ir::Program& program, std::string_view architecture,
                       ir::Tags tags = ir::Tags::off);
std::string emit_spirv_assembly(const ir::Program& program, std::string_view architecture,
                                ir::Tags tags = ir::Tags::off);

}  // namespace variate::runtime
