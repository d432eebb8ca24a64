#include "variate/runtime/backends/vulkan/allocation.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace variate::runtime::vulkan {
namespace {

constexpr u64 window_bytes = 16 << 20;
constexpr auto host_pointer = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr VkMemoryPropertyFlags on_host =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

u64 mebibytes(u64 bytes) {
  return ((bytes - 1) >> 20) + 1;
}

void check_size(const Adapter& adapter, u64 bytes, u64 limit) {
  if (bytes > limit) {
    throw Error(
        fmt::format("{} is out of memory: {} MiB are wanted and a buffer holds at most {}; "
                    "work in smaller parts",
                    adapter.info.name, mebibytes(bytes), limit >> 20));
  }
}

}  // namespace

Allocation::Allocation(Context& context, u64 bytes, Home home)
    : context_(context),
      memory_(context.device(), api().free_memory),
      buffer_(context.device(), api().destroy_buffer) {
  const VkMemoryRequirements needs = create_buffer(bytes, nullptr);
  if (home == Home::device && !context.is_adopted()) {
    allocate(needs.size, choose_type(needs.memoryTypeBits, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0),
             nullptr);
    return;
  }
  const VkMemoryPropertyFlags liked = home == Home::device ? VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                                                           : VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  try {
    allocate(needs.size, choose_type(needs.memoryTypeBits, on_host, liked), nullptr);
  } catch (const Error&) {
    if (memory_.handle != VK_NULL_HANDLE) {
      throw;
    }
    // The part of a GPU's memory that the host sees may be as small as 256 MiB.
    allocate(needs.size, choose_type(needs.memoryTypeBits, on_host, 0), nullptr);
  }
  check(api().map_memory(context.device(), memory_.handle, 0, VK_WHOLE_SIZE, 0, &mapped_),
        "map memory");
}

Allocation::Allocation(Context& context, std::span<std::byte> pages)
    : context_(context),
      memory_(context.device(), api().free_memory),
      buffer_(context.device(), api().destroy_buffer) {
  const auto examine = reinterpret_cast<PFN_vkGetMemoryHostPointerPropertiesEXT>(
      api().get_device_proc_addr(context.device(), "vkGetMemoryHostPointerPropertiesEXT"));
  VkMemoryHostPointerPropertiesEXT found{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  check(examine(context.device(), host_pointer, pages.data(), &found), "borrow memory");

  const VkExternalMemoryBufferCreateInfo external{
      .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = host_pointer};
  const u32 allowed = create_buffer(pages.size(), &external).memoryTypeBits & found.memoryTypeBits;
  const VkImportMemoryHostPointerInfoEXT import{
      .sType = VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
      .handleType = host_pointer,
      .pHostPointer = pages.data()};
  allocate(pages.size(), choose_type(allowed, on_host, 0), &import);
}

VkMemoryRequirements Allocation::create_buffer(u64 bytes, const void* extension) {
  check_size(context_.adapter(), bytes, context_.adapter().max_allocation);
  const VkBufferCreateInfo request{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .pNext = extension,
      .size = bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(api().create_buffer(context_.device(), &request, nullptr, &buffer_.handle),
        fmt::format("make a buffer of {} MiB", mebibytes(bytes)));
  VkMemoryRequirements needs{};
  api().get_buffer_memory_requirements(context_.device(), buffer_.handle, &needs);
  return needs;
}

/// A driver lists its fastest types first.
u32 Allocation::choose_type(u32 allowed, VkMemoryPropertyFlags needed,
                            VkMemoryPropertyFlags liked) const {
  const VkPhysicalDeviceMemoryProperties& memory = context_.adapter().memory;
  for (const VkMemoryPropertyFlags flags : {needed | liked, needed}) {
    for (u32 type = 0; type < memory.memoryTypeCount; ++type) {
      if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & flags) == flags) {
        return type;
      }
    }
  }
  throw Error(context_.adapter().info.name +
              " has no memory of that kind; make a buffer on the device, and write to that");
}

void Allocation::allocate(u64 bytes, u32 type, const void* extension) {
  const Adapter& adapter = context_.adapter();
  check_size(adapter, bytes,
             adapter.memory.memoryHeaps[adapter.memory.memoryTypes[type].heapIndex].size);
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .pNext = extension,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo request{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .pNext = &flags,
                                     .allocationSize = bytes,
                                     .memoryTypeIndex = type};
  const std::string action = fmt::format("make a buffer of {} MiB", mebibytes(bytes));
  VkDeviceMemory memory = VK_NULL_HANDLE;  // A failure leaves it undefined.
  check(api().allocate_memory(context_.device(), &request, nullptr, &memory), action);
  memory_.handle = memory;
  check(api().bind_buffer_memory(context_.device(), buffer_.handle, memory_.handle, 0), action);
  const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = buffer_.handle};
  address_ = api().get_buffer_device_address(context_.device(), &which);
}

Staging::Staging(Context& context) : context_(context) {
  if (!context.is_adopted()) {
    window_.emplace(context, window_bytes, Allocation::Home::host);
  }
}

void Staging::write(const Allocation& to, u64 offset, std::span<const std::byte> from) {
  if (!window_) {
    std::memcpy(to.mapped() + offset, from.data(), from.size());
    return;
  }
  const std::scoped_lock lock(mutex_);
  for (u64 done = 0; done < from.size(); done += window_bytes) {
    const u64 bytes = std::min(window_bytes, from.size() - done);
    std::memcpy(window_->mapped(), &from[done], bytes);
    copy(*window_, to, {.dstOffset = offset + done, .size = bytes});
  }
}

void Staging::read(const Allocation& from, u64 offset, std::span<std::byte> to) {
  if (!window_) {
    context_.wait();
    std::memcpy(to.data(), from.mapped() + offset, to.size());
    return;
  }
  const std::scoped_lock lock(mutex_);
  for (u64 done = 0; done < to.size(); done += window_bytes) {
    const u64 bytes = std::min(window_bytes, to.size() - done);
    copy(from, *window_, {.srcOffset = offset + done, .size = bytes});
    std::memcpy(&to[done], window_->mapped(), bytes);
  }
}

void Staging::copy(const Allocation& from, const Allocation& to, const VkBufferCopy& region) {
  context_.submit([&](VkCommandBuffer commands) {
    api().cmd_copy_buffer(commands, from.buffer(), to.buffer(), 1, &region);
  });
  context_.wait();
}

}  // namespace variate::runtime::vulkan
