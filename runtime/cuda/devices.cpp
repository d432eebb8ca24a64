#include "variate/runtime/cuda/devices.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "variate/runtime/cuda/nvrtc.hpp"

namespace variate::runtime::cuda {
namespace {

int attribute(DeviceHandle device, Attribute which) {
  int value = 0;
  check(driver().device_get_attribute(&value, which, device), "describe the device");
  return value;
}

std::string model_name(DeviceHandle device) {
  std::array<char, 256> name{};
  check(driver().device_get_name(name.data(), name.size() - 1, device), "name the device");
  return name.data();
}

/// A driver loads cubins from any toolkit of its own major version or an older one.
void check_driver_version() {
  int version = 0;
  check(driver().get_version(&version), "tell its version");
  if (version / 1000 < nvrtc::version().major) {
    throw Error(
        fmt::format("the driver is for CUDA {0} but NVRTC is from CUDA {1}; update the driver, or "
                    "set CUDA_HOME to a toolkit {0}",
                    version / 1000, nvrtc::version().major));
  }
}

std::string architecture_of(DeviceHandle device) {
  const int major = attribute(device, Attribute::capability_major);
  const int minor = attribute(device, Attribute::capability_minor);
  std::string architecture = choose_architecture(10 * major + minor, nvrtc::capabilities());
  if (architecture.empty()) {
    throw Error(
        fmt::format("NVRTC {}.{} cannot compile for compute capability {}.{}; set CUDA_HOME to a "
                    "toolkit that can",
                    nvrtc::version().major, nvrtc::version().minor, major, minor));
  }
  return architecture;
}

}  // namespace

int device_count() {
  int count = 0;
  check(driver().device_get_count(&count), "count its devices");
  if (count == 0) {
    throw Error("the CUDA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  return count;
}

DeviceHandle device_at(int index) {
  DeviceHandle device = 0;
  check(driver().device_get(&device, index), "find the device");
  return device;
}

DeviceInfo describe_device(int index) {
  DeviceInfo info{.name = fmt::format("cuda:{}", index), .kind = DeviceKind::gpu};
  try {
    const DeviceHandle device = device_at(index);
    info.description = fmt::format("{}, {} multiprocessors", model_name(device),
                                   attribute(device, Attribute::multiprocessor_count));
    check_driver_version();
    info.architecture = architecture_of(device);
  } catch (const Error& error) {
    info.problem = error.what();
  }
  return info;
}

std::string choose_architecture(int capability, std::span<const int> known) {
  int best = 0;
  for (const int candidate : known) {
    if (candidate / 10 == capability / 10 && candidate <= capability) {
      best = std::max(best, candidate);
    }
  }
  return best == 0 ? "" : fmt::format("sm_{}", best);
}

}  // namespace variate::runtime::cuda
