#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "variate/distributions/fill/plan/tuning.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::sampling {

/// What the autotuner has found for one kernel, on each kind of device.
class RememberedTuning {
 public:
  /// A built-in fill passes its label's `meaning`, so that a bundle in use can give the tuning.
  explicit RememberedTuning(std::string identity, std::string meaning = "", Tuning usual = {})
      : identity_(std::move(identity)), meaning_(std::move(meaning)), usual_(usual) {}

  /// The cache is read once for each device.
  std::optional<Tuning> on(const Device& device);
  /// Stores a tuning, and returns whether it reached the cache on disk.
  bool set(const Device& device, const Tuning& tuning);

 private:
  struct Entry {
    Device device;
    std::optional<Tuning> tuning;
  };

  std::string subject(const Device& device) const;
  Entry& entry_for(const Device& device);

  std::string identity_;
  std::string meaning_;
  Tuning usual_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

}  // namespace variate::sampling
