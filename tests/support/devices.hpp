#pragma once

#include <vector>

#include "variate/runtime/device.hpp"

namespace variate::test {

Device reference();

/// The interpreter, taking subnormals as zero as some GPUs do.
Device flushing_reference();

/// Every usable device that compiles. One that is missing is named once, with the reason.
const std::vector<Device>& compiled_devices();

}  // namespace variate::test
