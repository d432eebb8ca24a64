#pragma once

#include <optional>
#include <span>

#include "variate/runtime/backends/vulkan/context.hpp"

namespace variate::runtime::vulkan {

/// A buffer with memory of its own, freed after the work that may use it.
class Allocation {
 public:
  enum class Home : u8 { device, host };

  Allocation(Context& context, u64 bytes, Home home = Home::device);
  /// Imports the caller's memory, whose start and size must be multiples of the import alignment.
  Allocation(Context& context, std::span<std::byte> pages);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { context_.wait_quietly(); }

  VkBuffer buffer() const { return buffer_.handle; }
  u64 address() const { return address_; }
  /// Null unless its home is the host, or its device is adopted and so has no queue to copy on.
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  VkMemoryRequirements create_buffer(u64 bytes, const void* extension);
  u32 choose_type(u32 allowed, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked) const;
  void allocate(u64 bytes, u32 type, const void* extension);

  Context& context_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkBuffer> buffer_;
  u64 address_ = 0;
  void* mapped_ = nullptr;
};

/// Copies between the host and a device, through a buffer that both can reach. Safe on any thread.
class Staging {
 public:
  explicit Staging(Context& context);

  void write(const Allocation& to, u64 offset, std::span<const std::byte> from);
  void read(const Allocation& from, u64 offset, std::span<std::byte> to);

 private:
  void copy(const Allocation& from, const Allocation& to, const VkBufferCopy& region);

  Context& context_;
  std::optional<Allocation> window_;
  std::mutex mutex_;
};

}  // namespace variate::runtime::vulkan
