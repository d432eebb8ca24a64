#pragma once

#include <optional>
#include <set>
#include <string>

#include "variate/codegen/spirv/spirv.hpp"
#include "variate/runtime/backends/vulkan/api.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::runtime::vulkan {

/// What is known of a physical device before it is opened.
struct Adapter {
  VkPhysicalDevice handle = nullptr;
  DeviceInfo info;
  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceMemoryProperties memory{};
  u64 max_allocation = 0;
  /// The alignment of the host memory that it can import, or 0 if it cannot import any.
  u64 import_alignment = 0;
  u32 queue_family = 0;
  u32 timestamp_bits = 0;
  /// Which of SPIR-V's optional types it has, as in "Float64".
  std::set<std::string> capabilities;
  codegen::spirv::FloatControls controls_f32;
  codegen::spirv::FloatControls controls_f64;
};

/// The adapters, with discrete GPUs first and software last. Throws an Error if there is none.
std::vector<Adapter> find_adapters();

/// Describes a host's device, with only the features that it enabled. Throws an InputError if a
/// required one is missing.
Adapter describe_adopted(VkPhysicalDevice handle, const VkDeviceCreateInfo& made, u32 queue_family);

/// A new logical device with one queue, and with all of the adapter's capabilities enabled.
VkDevice create_device(const Adapter& adapter);

/// Throws an InputError that names what the shader needs and the adapter lacks.
void check_support(const Adapter& adapter, const ir::Program& program,
                   const codegen::spirv::Shader& shader);

}  // namespace variate::runtime::vulkan
