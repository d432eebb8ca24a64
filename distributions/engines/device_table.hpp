#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// Words that are built on the host for the first device that asks, and then live there. No copy
/// stays on the host.
class DeviceTable {
 public:
  explicit DeviceTable(std::function<std::vector<u32>()> build) : build_(std::move(build)) {}

  Buffer<u32> on(const Device& device) const;

 private:
  std::function<std::vector<u32>()> build_;
  mutable std::mutex mutex_;
  mutable std::vector<Buffer<u32>> copies_;
};

}  // namespace variate::sampling
