#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_hip();
std::shared_ptr<Backend> open_hip(int index, const DeviceOptions& options);

}  // namespace variate::runtime
