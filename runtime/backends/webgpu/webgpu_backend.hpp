#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_webgpu();
std::shared_ptr<Backend> open_webgpu(int index, const DeviceOptions& options);

/// For tests: opens the first adapter with lower limits on bindings and buffers than it has.
std::shared_ptr<Backend> make_webgpu(u64 binding_bytes, u64 buffer_bytes);

}  // namespace variate::runtime
