#pragma once

#include "variate/ir/interpret/interpret.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

// The interpreter as a device. It is slow, checks every access, and gives the results that all
// other devices must match.

std::vector<DeviceInfo> list_reference();
std::shared_ptr<Backend> open_reference(int index, const DeviceOptions& options);
std::shared_ptr<Backend> make_reference(ir::Subnormals subnormals);

}  // namespace variate::runtime
