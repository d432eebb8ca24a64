#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_cuda();
std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& options);
/// In the context that is current, which is one of that GPU.
std::shared_ptr<Backend> open_cuda_as_guest(int index);

}  // namespace variate::runtime
