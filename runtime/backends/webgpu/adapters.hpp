#pragma once

#include <span>
#include <string>

#include "variate/runtime/backends/webgpu/api.hpp"

namespace variate::runtime::webgpu {

struct Adapter {
  Handle handle = nullptr;
  AdapterType type = AdapterType::unknown;
  std::string description;
  /// The adapter's own limits, which may be well above WebGPU's defaults.
  Limits limits;
  bool has_int64 = false;
};

/// The adapters, the best first. Throws an Error that says what to install if there is none.
std::span<const Adapter> adapters();

}  // namespace variate::runtime::webgpu
