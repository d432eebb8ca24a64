#pragma once

#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// The scratch buffers that a prepared fill keeps. They serve one launch after another only on one
/// queue, since nothing else keeps those launches from overlapping.
class ReservedScratch {
 public:
  explicit ReservedScratch(std::vector<AnyBuffer> buffers) : buffers_(std::move(buffers)) {}

  /// Empty if another thread has the buffers, or if another queue may still be using them.
  std::vector<AnyBuffer> take(const Device& device);

  /// After the launches. Buffers that went into a recording stay with it, as it may run at any
  /// time.
  void put_back(const Device& device, std::vector<AnyBuffer> buffers);

 private:
  struct Queue {
    bool is_hosts = false;
    void* stream = nullptr;
    /// For the handle that stands for another stream on each thread.
    std::thread::id thread = {};

    bool operator==(const Queue&) const = default;
  };

  static Queue queue_of(const Device& device);

  std::mutex mutex_;
  std::vector<AnyBuffer> buffers_;
  std::optional<Queue> last_;
};

}  // namespace variate::sampling
