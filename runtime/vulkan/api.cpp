#include "variate/runtime/vulkan/api.hpp"

#include <fmt/core.h>

#include "variate/ir/error.hpp"
#include "variate/runtime/shared_library.hpp"

namespace variate::runtime::vulkan {
namespace {

Api load() {
  const SharedLibrary loader("the Vulkan loader", {"libvulkan.so.1"},
                             "install it and a driver (Debian: libvulkan1, mesa-vulkan-drivers)");
  PFN_vkGetInstanceProcAddr find = nullptr;
  loader.bind(find, "vkGetInstanceProcAddr");

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Variate",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  const PFN_vkCreateInstance create = Entry{find(nullptr, "vkCreateInstance")};
  VkInstance instance = nullptr;
  const VkResult result = create(&request, nullptr, &instance);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw Error("there is no Vulkan driver; install your GPU's (Debian: mesa-vulkan-drivers)");
  }
  check(result, "start");
  return {.get_instance_proc_addr = find, .instance = instance};
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "the host is out of memory; drop some buffers, or work in smaller parts";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "the device is out of memory; drop some buffers, or work in smaller parts";
    case VK_ERROR_TOO_MANY_OBJECTS: return "there are too many buffers; use slices of fewer";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost, perhaps to a kernel that ran too long or left its buffers; run "
             "that on the device 'reference', which checks each access";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer is missing; check VK_INSTANCE_LAYERS";
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
      return "the driver refuses that memory; make a buffer on the device, and write to that";
    default:
      return fmt::format("VkResult {}; check the driver with vulkaninfo", static_cast<int>(result));
  }
}

}  // namespace

Entry Api::find(const char* name) const {
  const PFN_vkVoidFunction address = get_instance_proc_addr(instance, name);
  if (address == nullptr) {
    throw Error(fmt::format("the Vulkan loader lacks {}; install one for Vulkan 1.2", name));
  }
  return {address};
}

const Api& api() {
  static const Api loaded = load();
  return loaded;
}

void check(VkResult result, std::string_view action) {
  if (result != VK_SUCCESS) {
    throw Error(fmt::format("Vulkan could not {}: {}", action, explain(result)));
  }
}

}  // namespace variate::runtime::vulkan
