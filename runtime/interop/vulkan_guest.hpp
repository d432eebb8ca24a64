#pragma once

#include "variate/runtime/core/guest.hpp"

namespace variate {

/// The handles of a host program's Vulkan device, whose instance must be of version 1.2 or later.
/// They are untyped here, so that this header needs none of Vulkan's.
struct VulkanHost {
  /// The VkPhysicalDevice.
  void* physical_device = nullptr;
  /// The VkDevice.
  void* device = nullptr;
  /// The VkDeviceCreateInfo that the device was made with. It must enable at least
  /// `bufferDeviceAddress` and `shaderInt64`.
  const void* create_info = nullptr;
  /// A VkQueue that supports compute. Only the constructor of VulkanGuest uses it, to find out how
  /// the device rounds, and nothing else may use it meanwhile.
  void* queue = nullptr;
  /// The index of that queue's family.
  u32 queue_family = 0;
};

/// Runs kernels on a host program's Vulkan device. It submits nothing: a launch is recorded into
/// the command buffer of a Guest, with a barrier after it. That changes the compute pipeline and
/// the push constants that are bound there.
class VulkanGuest {
 public:
  /// Adopts the device. Throws an InputError if a handle is null or a feature is missing.
  explicit VulkanGuest(const VulkanHost& host);
  VulkanGuest(const VulkanGuest&) = delete;
  VulkanGuest& operator=(const VulkanGuest&) = delete;
  /// Destroys all that was made on the VkDevice. The recorded work must be done.
  ~VulkanGuest();

  /// The device to fill and launch on.
  const Device& device() const { return device_; }
  /// The `device_id` to give in a DLPack tensor of type kDLVulkan, whose `data` is a VkBuffer.
  int id() const { return id_; }

  /// Wraps `size` elements of a VkBuffer, from the byte `offset` on. The buffer needs
  /// VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT.
  AnyBuffer borrow(void* buffer, u64 offset, DType dtype, u64 size) const;

  /// Frees the kernels, tables and buffers that have been dropped. They are otherwise kept, since a
  /// command buffer may use them. Call it when no such command buffer will run again.
  void collect() const;

 private:
  int id_;
  Device device_;
};

}  // namespace variate
