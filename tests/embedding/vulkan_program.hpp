#pragma once

#include <functional>
#include <memory>

#include <variate/variate.h>

#include "variate/runtime/backends/vulkan/api.hpp"

namespace variate::test {

/// A program that uses Vulkan by itself, with its own instance, device and one mapped buffer. The
/// validation layer reports whatever is left on the device when this is destroyed.
class VulkanProgram {
 public:
  static constexpr std::size_t buffer_bytes = 4096;

  /// Says why if there is no driver.
  static std::unique_ptr<VulkanProgram> open(bool enables_int64 = true);
  explicit VulkanProgram(bool enables_int64);
  VulkanProgram(const VulkanProgram&) = delete;
  VulkanProgram& operator=(const VulkanProgram&) = delete;
  ~VulkanProgram();

  variate_vulkan_host host() const { return {physical_, device_, &made_, queue_, 0}; }
  VkBuffer buffer() const { return buffer_; }

  template <class T>
  std::vector<T> values(std::size_t count) const {
    return {static_cast<const T*>(mapped_), static_cast<const T*>(mapped_) + count};
  }

  void record(const std::function<void(const variate_host&)>& work) const;
  /// Runs what was recorded last, and waits for it.
  void submit() const;

 private:
  void create_device(bool enables_int64);
  void create_buffer();

  VkInstance instance_ = nullptr;
  VkPhysicalDevice physical_ = nullptr;
  VkPhysicalDeviceFeatures features_{};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses_{};
  VkDeviceCreateInfo made_{};
  VkDevice device_ = nullptr;
  VkQueue queue_ = nullptr;
  VkCommandPool pool_ = nullptr;
  VkCommandBuffer commands_ = nullptr;
  VkBuffer buffer_ = nullptr;
  VkDeviceMemory memory_ = nullptr;
  void* mapped_ = nullptr;
};

}  // namespace variate::test
