#pragma once

#include <string_view>
#include <vector>

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

/// The devices of one back end, such as "cuda". If it has none, there is one entry whose `problem`
/// says why.
std::vector<DeviceInfo> list_devices(std::string_view backend);

}  // namespace variate::runtime
