#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "variate/runtime/device.hpp"

namespace variate {

/// Words that are built on the host for the first device that asks, and then live there. No copy
/// stays on the host.
template <class Word>
class DeviceTable {
 public:
  explicit DeviceTable(std::function<std::vector<Word>()> build) : build_(std::move(build)) {}

  Buffer<Word> on(const Device& device) const;

 private:
  std::function<std::vector<Word>()> build_;
  mutable std::mutex mutex_;
  mutable std::vector<Buffer<Word>> copies_;
};

}  // namespace variate
