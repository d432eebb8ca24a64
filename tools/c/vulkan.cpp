#include "boundary.hpp"
#include "variate/runtime/interop/vulkan_guest.hpp"

using namespace variate;
using namespace variate::c;

struct variate_vulkan {
  VulkanGuest value;
};

variate_status variate_vulkan_adopt(const variate_vulkan_host* host, variate_vulkan** made,
                                    DLDevice* device) {
  const variate_status status = create(made, [&] {
    check_reserved(required(host, "the Vulkan host")->reserved, "variate_vulkan_host");
    required(device, "the place for the device");
    return VulkanGuest(
        {host->physical_device, host->device, host->create_info, host->queue, host->queue_family});
  });
  if (status == VARIATE_OK) {
    *device = {kDLVulkan, (*made)->value.id()};
  }
  return status;
}

variate_status variate_vulkan_collect(variate_vulkan* vulkan) {
  return guarded([&] { required(vulkan, "the adopted device")->value.collect(); });
}

void variate_vulkan_destroy(variate_vulkan* vulkan) {
  destroy(vulkan);
}
