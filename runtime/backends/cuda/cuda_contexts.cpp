#include "variate/runtime/backends/cuda/cuda_contexts.hpp"

#include <map>
#include <mutex>

#include <fmt/core.h>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/backends/cuda/cuda_backend.hpp"
#include "variate/runtime/backends/cuda/devices.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime::cuda {
namespace {

/// Asks without making a primary context, which takes hundreds of megabytes.
bool is_primary(ContextHandle context, int device) {
  const Driver& api = driver();
  unsigned flags = 0;
  int is_active = 0;
  api.check(api.primary_context_state(device, &flags, &is_active), "describe the device");
  if (is_active == 0) {
    return false;
  }
  ContextHandle primary = nullptr;
  api.check(api.primary_context_retain(&primary, device), "open the device");
  api.primary_context_release(device);
  return context == primary;
}

bool has_own_context(int ordinal) {
  const Driver& api = driver();
  ContextHandle context = nullptr;
  api.check(api.context_get_current(&context), "find the current context");
  if (context == nullptr || ordinal < 0 || ordinal >= device_count()) {
    return false;
  }
  int device = 0;
  api.check(api.context_get_device(&device), "find the current context's device");
  return device == stream_gpu::device_at(api, ordinal) && !is_primary(context, device);
}

}  // namespace

u64 current_context_id() {
  ContextHandle context = nullptr;
  unsigned long long id = 0;
  driver().context_get_current(&context);
  return context != nullptr && driver().context_get_id(context, &id) == Result::success ? id + 1
                                                                                        : 0;
}

Device open_in_current_context(int ordinal) {
  if (!has_own_context(ordinal)) {
    return Device::open(fmt::format("cuda:{}", ordinal));
  }
  static auto& opened = *new std::map<u64, std::shared_ptr<Backend>>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Backend>& backend = opened[current_context_id()];
  if (!backend) {
    const ir::DefaultFloatMode float_mode;
    backend = open_cuda_as_guest(ordinal);
    watch_for_exit();
  }
  return Device(backend);
}

}  // namespace variate::runtime::cuda
