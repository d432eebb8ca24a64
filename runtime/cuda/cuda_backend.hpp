#pragma once

#include "variate/runtime/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_cuda();
std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& options);

}  // namespace variate::runtime
