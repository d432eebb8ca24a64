#include "variate/distributions/fill/plan/reserved_scratch.hpp"

#include <utility>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"
#include "variate/runtime/core/guest.hpp"

namespace variate::sampling {

std::vector<AnyBuffer> ReservedScratch::take(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return !last_ || last_ == queue_of(device) ? std::exchange(buffers_, {})
                                             : std::vector<AnyBuffer>();
}

void ReservedScratch::put_back(const Device& device, std::vector<AnyBuffer> buffers) {
  const ir::DefaultFloatMode float_mode;
  if (!runtime::backend_of(device).is_recording()) {
    const std::scoped_lock lock(mutex_);
    buffers_.swap(buffers);
    last_ = queue_of(device);
  }
}

ReservedScratch::Queue ReservedScratch::queue_of(const Device& device) {
  const Host* host = runtime::host_of(runtime::backend_of(device));
  if (host == nullptr) {
    return {};
  }
  constexpr std::uintptr_t per_thread_stream = 2;  // In both CUDA and HIP.
  const bool is_per_thread = reinterpret_cast<std::uintptr_t>(host->stream) == per_thread_stream;
  return {true, host->stream, is_per_thread ? std::this_thread::get_id() : std::thread::id()};
}

}  // namespace variate::sampling
