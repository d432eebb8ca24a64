#include "variate/runtime/backends/vulkan/memory.hpp"

#include "variate/ir/support/round_up.hpp"

namespace variate::runtime::vulkan {

VulkanMemory::VulkanMemory(Context& context, Staging& staging, u64 bytes, Allocation::Home home)
    : staging_(staging),
      allocation_(std::in_place, context, round_up(bytes, sizeof(u32)), home),
      is_on_host_(home == Allocation::Home::host) {}

// A driver imports only whole pages. The pages at both ends are mapped anyway, and kernels stay
// within the borrowed bytes.
VulkanMemory::VulkanMemory(Context& context, Staging& staging, std::span<std::byte> borrowed)
    : staging_(staging) {
  const u64 page = context.adapter().import_alignment;
  start_ = reinterpret_cast<std::uintptr_t>(borrowed.data()) % page;
  allocation_.emplace(
      context, std::span(borrowed.data() - start_, round_up(start_ + borrowed.size(), page)));
}

void VulkanMemory::write(u64 offset, std::span<const std::byte> from) {
  staging_.write(to_copy(), start_ + offset, from);
}

void VulkanMemory::read(u64 offset, std::span<std::byte> to) const {
  staging_.read(to_copy(), start_ + offset, to);
}

const Allocation& VulkanMemory::to_copy() const {
  if (!allocation_) {
    throw InputError("only kernels reach a host's VkBuffer; copy it with Vulkan's own commands");
  }
  return **allocation_;
}

}  // namespace variate::runtime::vulkan
