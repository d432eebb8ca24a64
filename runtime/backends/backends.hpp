#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

struct BackendEntry {
  std::string_view name;
  /// Its devices, or one entry with a problem. Never throws for what a machine lacks.
  std::vector<DeviceInfo> (*list)();
  /// `index` is 0 unless the name had one. Throws if there is no such device, with the cure.
  std::shared_ptr<Backend> (*open)(int index, const DeviceOptions& options);
};

/// The best first.
std::span<const BackendEntry> backends();

const Backend& backend_of(const Device& device);

}  // namespace variate::runtime
