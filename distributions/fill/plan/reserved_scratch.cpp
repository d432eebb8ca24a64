#include "variate/distributions/fill/plan/reserved_scratch.hpp"

#include <utility>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::sampling {

std::optional<OwnScratch> ReservedScratch::take(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return !last_ || last_ == runtime::Queue::of(device) ? std::exchange(buffers_, {}) : std::nullopt;
}

void ReservedScratch::put_back(const Device& device, OwnScratch buffers) {
  const ir::DefaultFloatMode float_mode;
  if (!runtime::backend_of(device).is_recording()) {
    // What is replaced is freed after the lock, since that may wait.
    std::optional<OwnScratch> other(std::move(buffers));
    const std::scoped_lock lock(mutex_);
    buffers_.swap(other);
    last_ = runtime::Queue::of(device);
  }
}

}  // namespace variate::sampling
