#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// A table that is built for the first device that needs it, and copied from there to any other.
class DeviceTable {
 public:
  explicit DeviceTable(std::function<std::vector<u32>()> build) : build_(std::move(build)) {}

  Buffer<u32> on(const Device& device) {
    const std::scoped_lock lock(mutex_);
    for (const Buffer<u32>& buffer : buffers_) {
      if (buffer.device() == device) {
        return buffer;
      }
    }
    const ir::DefaultFloatMode float_mode;
    return buffers_.emplace_back(
        device.upload(buffers_.empty() ? build_() : buffers_.front().read()));
  }

 private:
  std::function<std::vector<u32>()> build_;
  std::mutex mutex_;
  std::vector<Buffer<u32>> buffers_;
};

}  // namespace variate::sampling
