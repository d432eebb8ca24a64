#include "variate/runtime/cuda/devices.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "variate/runtime/bundle/in_use.hpp"
#include "variate/runtime/cuda/nvrtc.hpp"

namespace variate::runtime::cuda {
namespace {

int attribute(int index, int which) {
  return stream_gpu::device_attribute(driver(), index, which);
}

/// A driver loads cubins from any toolkit of its own major version or an older one.
void check_driver_version() {
  int version = 0;
  driver().check(driver().get_version(&version), "tell its version");
  if (version / 1000 < nvrtc::version().major) {
    throw Error(
        fmt::format("the driver is for CUDA {0} but NVRTC is from CUDA {1}; update the driver, or "
                    "set CUDA_HOME to a toolkit {0}",
                    version / 1000, nvrtc::version().major));
  }
}

std::string architecture_of(int index) {
  const int major = attribute(index, capability_major_attribute);
  const int minor = attribute(index, capability_minor_attribute);
  std::string architecture = choose_architecture(10 * major + minor, nvrtc::capabilities());
  if (architecture.empty()) {
    throw Error(
        fmt::format("NVRTC {}.{} cannot compile for compute capability {}.{}; set CUDA_HOME to a "
                    "toolkit that can",
                    nvrtc::version().major, nvrtc::version().minor, major, minor));
  }
  return architecture;
}

/// A cubin runs on later GPUs of its own major version.
std::string bundled_architecture_of(int index) {
  const int major = attribute(index, capability_major_attribute);
  const int minor = attribute(index, capability_minor_attribute);
  for (int older = minor; older >= 0; --older) {
    if (std::string name = fmt::format("sm_{}{}", major, older); bundles_have(name)) {
      return name;
    }
  }
  refuse_architecture(fmt::format("sm_{}{}", major, minor));
}

}  // namespace

int device_count() {
  int count = 0;
  driver().check(driver().device_get_count(&count), "count its devices");
  if (count == 0) {
    throw Error("the CUDA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  }
  return count;
}

void describe_device(int index, DeviceInfo& info) {
  info.description = fmt::format("{}, {} multiprocessors", stream_gpu::model_name(driver(), index),
                                 attribute(index, multiprocessor_count_attribute));
  if (is_bundle_in_use()) {
    info.architecture = bundled_architecture_of(index);
    return;
  }
  check_driver_version();
  info.architecture = architecture_of(index);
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
