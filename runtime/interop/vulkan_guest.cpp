#include "variate/runtime/interop/vulkan_guest.hpp"

#include <map>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/vulkan/context.hpp"
#include "variate/runtime/backends/vulkan/vulkan_backend.hpp"
#include "variate/runtime/core/address_space.hpp"
#include "variate/runtime/interop/vulkan_adoption.hpp"

namespace variate {
namespace runtime::vulkan {
namespace {

struct Adopted {
  Device device;
  std::shared_ptr<Context> context;
};

struct Registry {
  std::mutex mutex;
  std::map<int, Adopted> by_id;
  int next_id = 0;
};

Registry& registry() {
  // Never destroyed, since a static VulkanGuest may outlive it.
  static auto& all = *new Registry;
  return all;
}

Adopted find_adopted(int id) {
  const std::scoped_lock lock(registry().mutex);
  const auto found = registry().by_id.find(id);
  if (found == registry().by_id.end()) {
    throw InputError(
        fmt::format("no Vulkan device with the id {} is adopted; adopt it, and give its id", id));
  }
  return found->second;
}

VkDevice handle_of(const Device& device) {
  const std::scoped_lock lock(registry().mutex);
  for (const auto& [id, adopted] : registry().by_id) {
    if (adopted.device == device) {
      return adopted.context->device();
    }
  }
  throw InputError("that Vulkan device has been given back; adopt it again");
}

int adopt(const VulkanHost& host) {
  const ir::DefaultFloatMode float_mode;
  if (host.physical_device == nullptr || host.device == nullptr || host.create_info == nullptr ||
      host.queue == nullptr) {
    throw InputError(
        "a Vulkan handle is null; give the physical device, the device, its create info and a "
        "queue");
  }
  const auto context = std::make_shared<Context>(
      describe_adopted(static_cast<VkPhysicalDevice>(host.physical_device),
                       *static_cast<const VkDeviceCreateInfo*>(host.create_info),
                       host.queue_family),
      static_cast<VkDevice>(host.device), static_cast<VkQueue>(host.queue));
  const Device device(make_vulkan_on(context));
  context->give_back_queue();

  const std::scoped_lock lock(registry().mutex);
  registry().by_id.emplace(registry().next_id, Adopted{device, context});
  return registry().next_id++;
}

}  // namespace

Device adopted_device(int id) {
  return find_adopted(id).device;
}

void BufferRange::check_holds(u64 first, u64 count) const {
  if (first < address || first - address > bytes || count > bytes - (first - address)) {
    throw InputError(fmt::format(
        "{} bytes from the byte {} on are outside a VkBuffer of {}; check the offset and the shape",
        count, static_cast<i64>(first - address), bytes));
  }
}

BufferRange range_of(const Device& device, void* buffer) {
  if (buffer == nullptr) {
    throw InputError("a VkBuffer is null; make it, and bind its memory");
  }
  const ir::DefaultFloatMode float_mode;
  VkDevice handle = handle_of(device);
  const VkBufferDeviceAddressInfo which{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                        .buffer = static_cast<VkBuffer>(buffer)};
  VkMemoryRequirements needs{};
  api().get_buffer_memory_requirements(handle, which.buffer, &needs);
  return {api().get_buffer_device_address(handle, &which), needs.size};
}

}  // namespace runtime::vulkan

namespace vulkan = runtime::vulkan;

VulkanGuest::VulkanGuest(const VulkanHost& host)
    : id_(vulkan::adopt(host)), device_(vulkan::adopted_device(id_)) {}

VulkanGuest::~VulkanGuest() {
  const ir::DefaultFloatMode float_mode;
  const std::scoped_lock lock(vulkan::registry().mutex);
  vulkan::registry().by_id.extract(id_).mapped().context->close();
}

AnyBuffer VulkanGuest::borrow(void* buffer, u64 offset, DType dtype, u64 size) const {
  const vulkan::BufferRange range = vulkan::range_of(device_, buffer);
  AnyBuffer elements = runtime::buffer_at(device_, range.address + offset, dtype, size);
  range.check_holds(range.address + offset, elements.size_bytes());
  return elements;
}

void VulkanGuest::collect() const {
  const ir::DefaultFloatMode float_mode;
  vulkan::find_adopted(id_).context->collect();
}

}  // namespace variate
