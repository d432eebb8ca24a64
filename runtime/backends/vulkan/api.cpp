#include "variate/runtime/backends/vulkan/api.hpp"

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime::vulkan {
namespace {

VkInstance create_instance() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Variate",
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo request{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  VkInstance created = nullptr;
  const VkResult result = api().create_instance(&request, nullptr, &created);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw Error("there is no Vulkan driver; " +
                after_raising_memory("install your GPU's (Debian: mesa-vulkan-drivers)"));
  }
  check(result, "start");
  return created;
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "the host is out of memory; drop some buffers, or work in smaller parts";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "the device is out of memory; drop some buffers, or work in smaller parts";
    case VK_ERROR_TOO_MANY_OBJECTS: return "there are too many buffers; use slices of fewer";
    case VK_ERROR_DEVICE_LOST: return std::string(lost_device);
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer is missing; check VK_INSTANCE_LAYERS";
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
      return "the driver refuses that memory; make a buffer on the device, and write to that";
    default:
      return fmt::format("VkResult {}; check the driver with vulkaninfo", static_cast<int>(result));
  }
}

}  // namespace

Symbol Api::find(const char* name) {
  static const auto& loader =
      *new SharedLibrary("the Vulkan loader", {"libvulkan.so.1"},
                         "install it and a driver (Debian: libvulkan1, mesa-vulkan-drivers)");
  const PFN_vkVoidFunction address = loader.find<void()>(name);
  if (address == nullptr) {
    throw Error(fmt::format("the Vulkan loader lacks {}; install one for Vulkan 1.2", name));
  }
  return {reinterpret_cast<void*>(address)};
}

const Api& api() {
  static Api loaded;  // Not const, so that a test can make a call fail.
  return loaded;
}

VkInstance instance() {
  static VkInstance created = create_instance();
  return created;
}

void check(VkResult result, std::string_view action) {
  if (result != VK_SUCCESS) {
    throw Error(fmt::format("Vulkan could not {}: {}", action, explain(result)));
  }
}

}  // namespace variate::runtime::vulkan
