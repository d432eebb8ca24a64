#pragma once

#include "variate/runtime/compile/cpu/architecture.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

// The host's cores as a device. A small launch with nothing before it runs on the caller's thread,
// and any other is queued.

std::vector<DeviceInfo> list_cpu();
std::shared_ptr<Backend> open_cpu(int index, const DeviceOptions& options);

/// `threads` is as in DeviceOptions. The host must be able to run `architecture`.
std::shared_ptr<Backend> make_cpu(const CpuArchitecture& architecture, int threads = 0);

}  // namespace variate::runtime
