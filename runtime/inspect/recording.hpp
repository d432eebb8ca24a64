#pragma once

#include <functional>
#include <string>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

struct RecordedArgument {
  /// A scalar's bits, or a buffer's number of elements.
  u64 bits = 0;
  /// What a read-only buffer held.
  std::string bytes = {};
  /// The allocation that a buffer lies in, counted from 1, and its offset there in elements.
  u64 memory = 0;
  u64 offset = 0;
};

struct RecordedLaunch {
  Kernel kernel;
  u64 workgroups = 0;
  std::vector<RecordedArgument> arguments;
};

struct Recording {
  /// Each kernel appears once, whether it was launched or only prepared.
  std::vector<Kernel> kernels;
  std::vector<RecordedLaunch> launches;
};

/// Calls `work` with a stand-in for that kind of device, which records kernels and runs none. Its
/// buffers start as zeros, and take no memory until they are written.
Recording record(DeviceKind kind, const std::function<void(const Device&)>& work);

}  // namespace variate::runtime
