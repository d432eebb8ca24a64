#pragma once

#include <mutex>
#include <optional>

#include "variate/distributions/fill/plan/plan.hpp"
#include "variate/runtime/core/scratch.hpp"

namespace variate::sampling {

/// The scratch buffers that a prepared fill keeps. They are reused only on the same queue, since
/// nothing else keeps two launches from overlapping.
class ReservedScratch {
 public:
  explicit ReservedScratch(OwnScratch buffers) : buffers_(std::move(buffers)) {}

  /// Takes the buffers. Gives none if another thread has them, or another queue may use them.
  std::optional<OwnScratch> take(const Device& device);

  /// Returns the buffers after the launches, unless a graph recorded them: it may run at any time.
  void put_back(const Device& device, OwnScratch buffers);

 private:
  std::mutex mutex_;
  std::optional<OwnScratch> buffers_;
  std::optional<runtime::Queue> last_;
};

}  // namespace variate::sampling
