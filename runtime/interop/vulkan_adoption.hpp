#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime::vulkan {

/// Throws an InputError unless a VulkanGuest with that id lives.
Device adopted_device(int id);

/// Where a host's VkBuffer lies on an adopted device.
struct BufferRange {
  u64 address;
  u64 bytes;

  /// Throws an InputError unless the bytes from that address on are in it.
  void check_holds(u64 first, u64 count) const;
};

BufferRange range_of(const Device& device, void* buffer);

}  // namespace variate::runtime::vulkan
