#pragma once

#include "variate/runtime/backends/vulkan/allocation.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::vulkan {

/// A shader with its tables, launched on the context's queue or into a guest's command buffer.
std::unique_ptr<Executable> load_executable(const Backend& owner, Context& context,
                                            Staging& staging, std::string_view name,
                                            const codegen::spirv::Shader& shader);

}  // namespace variate::runtime::vulkan
