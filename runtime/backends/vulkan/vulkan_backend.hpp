#pragma once

#include <set>

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_vulkan();
std::shared_ptr<Backend> open_vulkan(int index, const DeviceOptions& options);

/// Hides features of a device, to test the code that runs on devices without them.
struct VulkanHandicap {
  /// SPIR-V capabilities, as in "Float64".
  std::set<std::string> lacking = {};
  /// Run shaders as `emit` prints them, not as the probe finds best.
  bool portable_shaders = false;
};

std::shared_ptr<Backend> make_vulkan(int index, const VulkanHandicap& handicap = {});

namespace vulkan {
class Context;
}

std::shared_ptr<Backend> make_vulkan_on(std::shared_ptr<vulkan::Context> context);

}  // namespace variate::runtime
