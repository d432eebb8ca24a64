#pragma once

#include "variate/runtime/core/guest.hpp"

namespace variate {

/// A host's Vulkan device, from an instance of version 1.2 or later. The handles have no types
/// here, so that this header needs none of Vulkan's.
struct VulkanHost {
  void* physical_device = nullptr;
  void* device = nullptr;
  /// The VkDeviceCreateInfo that it was made with, which tells what is enabled: at least
  /// `bufferDeviceAddress` and `shaderInt64`.
  const void* create_info = nullptr;
  /// A queue that can compute. It is used only until the adoption returns, to find out how the
  /// device rounds, and must be left alone until then.
  void* queue = nullptr;
  u32 queue_family = 0;
};

/// A host's Vulkan device, adopted. It submits nothing: a launch is recorded into the command
/// buffer of a Guest, with a barrier after it, and changes the compute pipeline and push constants
/// that are bound there.
class VulkanGuest {
 public:
  explicit VulkanGuest(const VulkanHost& host);
  VulkanGuest(const VulkanGuest&) = delete;
  VulkanGuest& operator=(const VulkanGuest&) = delete;
  /// Destroys all that was made on the VkDevice. The recorded work must be done.
  ~VulkanGuest();

  const Device& device() const { return device_; }
  /// The `device_id` of a DLPack tensor of type kDLVulkan on it, whose `data` is a VkBuffer.
  int id() const { return id_; }

  /// Elements of a VkBuffer that has VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, from a byte on.
  AnyBuffer borrow(void* buffer, u64 offset, DType dtype, u64 size) const;

  /// Frees the kernels, tables and buffers that have been dropped, which are otherwise kept for the
  /// command buffers. Call it when none of those that use them will run again.
  void collect() const;

 private:
  int id_;
  Device device_;
};

}  // namespace variate
