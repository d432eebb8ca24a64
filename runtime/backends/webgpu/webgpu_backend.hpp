#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_webgpu();
std::shared_ptr<Backend> open_webgpu(int index, const DeviceOptions& options);

/// The first adapter, held to smaller bindings and buffers than it allows.
std::shared_ptr<Backend> make_webgpu(u64 binding_bytes, u64 buffer_bytes);

}  // namespace variate::runtime
