#include "variate/runtime/backends/cuda/devices.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/core.h>

#include "variate/runtime/compile/bundle/in_use.hpp"
#include "variate/runtime/compile/cuda/nvrtc_copies.hpp"

namespace variate::runtime::cuda {
namespace {

int attribute(int index, int which) {
  return stream_gpu::device_attribute(driver(), index, which);
}

/// Tegra's cubins run on no other GPU, and it runs no other's.
bool is_tegra(int capability) {
  return std::ranges::count(std::array{53, 62, 72, 87, 88, 101, 110}, capability) != 0;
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
  const int capability = 10 * attribute(index, capability_major_attribute) +
                         attribute(index, capability_minor_attribute);
  int version = 0;
  driver().check(driver().get_version(&version), "tell its version");
  info.architecture = is_bundle_in_use() ? bundled_architecture(capability)
                                         : compiled_architecture(capability, version / 1000);
}

std::string choose_architecture(int capability, std::span<const int> known) {
  int best = 0;
  for (const int candidate : known) {
    const bool is_older_kin = candidate / 10 == capability / 10 && candidate < capability &&
                              !is_tegra(candidate) && !is_tegra(capability);
    if (candidate == capability || is_older_kin) {
      best = std::max(best, candidate);
    }
  }
  return best == 0 ? "" : fmt::format("sm_{}", best);
}

std::string compiled_architecture(int capability, int driver_major) {
  const auto objection = [&](const nvrtc::Copy& copy) -> std::string {
    // A driver loads cubins from any toolkit of its own major version or an older one.
    if (copy.major > driver_major) {
      return fmt::format("is {}, and the driver is for CUDA {}", copy.identity(), driver_major);
    }
    if (choose_architecture(capability, copy.capabilities).empty()) {
      return fmt::format("is {}, which cannot compile for this GPU", copy.identity());
    }
    return "";
  };
  const nvrtc::Copy& copy = nvrtc::find_copy(
      objection, fmt::format("install a CUDA toolkit from 12 on that knows sm_{} and is no newer "
                             "than the driver, or set CUDA_HOME to its folder",
                             capability));
  std::string architecture = choose_architecture(capability, copy.capabilities);
  nvrtc::assign(architecture, copy);
  return architecture;
}

std::string bundled_architecture(int capability) {
  std::vector<int> held;
  for (int candidate = capability / 10 * 10; candidate <= capability; ++candidate) {
    if (bundles_have(fmt::format("sm_{}", candidate))) {
      held.push_back(candidate);
    }
  }
  std::string architecture = choose_architecture(capability, held);
  if (architecture.empty()) {
    refuse_architecture(fmt::format("sm_{}", capability));
  }
  return architecture;
}

}  // namespace variate::runtime::cuda
