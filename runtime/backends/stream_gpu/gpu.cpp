#include "variate/runtime/backends/stream_gpu/gpu.hpp"

#include <utility>

#include <fmt/core.h>

#include "variate/runtime/backends/stream_gpu/gpu_backend.hpp"

namespace variate::runtime::stream_gpu {
namespace {

DeviceInfo describe_device(const Vendor& vendor, int index) {
  DeviceInfo info{.name = fmt::format("{}:{}", vendor.name, index), .kind = DeviceKind::gpu};
  try {
    vendor.describe(index, info);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

}  // namespace

std::vector<DeviceInfo> list_devices(const Vendor& vendor) {
  try {
    std::vector<DeviceInfo> devices(vendor.device_count());
    for (int index = 0; index < std::ssize(devices); ++index) {
      devices[index] = describe_device(vendor, index);
    }
    return devices;
  } catch (const Error& error) {
    return {{.name = std::string(vendor.name), .kind = DeviceKind::gpu, .problem = error.what()}};
  }
}

std::shared_ptr<Backend> open_device(const Vendor& vendor, int index) {
  const int count = vendor.device_count();
  if (index >= count) {
    throw InputError(fmt::format("there is no device {0}:{1}; the last is {0}:{2}", vendor.name,
                                 index, count - 1));
  }
  DeviceInfo info = describe_device(vendor, index);
  if (!info.problem.empty()) {
    throw Error(info.problem);
  }
  return std::make_shared<GpuBackend>(std::move(info), index, vendor.open(index));
}

}  // namespace variate::runtime::stream_gpu
