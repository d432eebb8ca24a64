#include "variate/runtime/backends/host_device.hpp"

#include <fmt/core.h>

#include "variate/runtime/backends/cuda/cuda_backend.hpp"
#include "variate/runtime/support/per_thread.hpp"

namespace variate::runtime {
namespace {

struct KnownDevice {
  Platform platform;
  int ordinal;
  u64 context;
  Device device;
};

Device open_device(Platform platform, int ordinal) {
  if (platform == Platform::cpu) {
    return Device::open("cpu");
  }
  if (platform == Platform::cuda) {
    return open_cuda_in_current_context(ordinal);
  }
  return Device::open(fmt::format("hip:{}", ordinal));
}

}  // namespace

Device host_device(Platform platform, int ordinal) {
  // Each thread has its own list, so that a warm call takes no lock.
  auto& known = per_thread<KnownDevice, std::vector<KnownDevice>>();
  const u64 context = platform == Platform::cuda ? current_cuda_context() : 0;
  for (const KnownDevice& each : known) {
    if (each.platform == platform && each.ordinal == ordinal && each.context == context) {
      return each.device;
    }
  }
  known.push_back({platform, ordinal, context, open_device(platform, ordinal)});
  return known.back().device;
}

}  // namespace variate::runtime
