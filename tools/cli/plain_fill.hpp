#pragma once

#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::cli {

/// Ways to fill `out` with ones by 16-byte stores, with no random word made. The fastest of them
/// shows how fast the device can write.
std::vector<std::function<void()>> plain_fills(const AnyBuffer& out);

}  // namespace variate::cli
