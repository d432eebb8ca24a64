#include "variate/distributions/fill/plan/reserved_scratch.hpp"

#include <utility>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::sampling {

std::vector<AnyBuffer> ReservedScratch::take(const Device& device) {
  const std::scoped_lock lock(mutex_);
  return !last_ || last_ == runtime::Queue::of(device) ? std::exchange(buffers_, {})
                                                       : std::vector<AnyBuffer>();
}

void ReservedScratch::put_back(const Device& device, std::vector<AnyBuffer> buffers) {
  const ir::DefaultFloatMode float_mode;
  if (!runtime::backend_of(device).is_recording()) {
    const std::scoped_lock lock(mutex_);
    buffers_.swap(buffers);
    last_ = runtime::Queue::of(device);
  }
}

}  // namespace variate::sampling
