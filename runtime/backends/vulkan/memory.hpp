#pragma once

#include "variate/runtime/backends/vulkan/allocation.hpp"
#include "variate/runtime/backends/vulkan/kept.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::vulkan {

class VulkanMemory final : public Memory {
 public:
  VulkanMemory(Context& context, Staging& staging, u64 bytes,
               Allocation::Home home = Allocation::Home::device);
  /// Wraps the caller's host memory, which the context must be able to import.
  VulkanMemory(Context& context, Staging& staging, std::span<std::byte> borrowed);
  /// Stands for all device addresses from `address` on. Kernels can reach them, but copies cannot.
  VulkanMemory(Staging& staging, u64 address) : staging_(staging), start_(address) {}

  void write(u64 offset, std::span<const std::byte> from) override;
  void read(u64 offset, std::span<std::byte> to) const override;

  std::byte* host_data() const override { return is_on_host_ ? (*allocation_)->mapped() : nullptr; }
  u64 address() const override { return (allocation_ ? (*allocation_)->address() : 0) + start_; }

 private:
  const Allocation& to_copy() const;

  Staging& staging_;
  std::optional<Kept<Allocation>> allocation_;
  u64 start_ = 0;
  bool is_on_host_ = false;
};

}  // namespace variate::runtime::vulkan
