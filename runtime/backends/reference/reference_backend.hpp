#pragma once

#include "variate/ir/interpret/interpret.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

// The interpreter as a device: slow, checked, and the meaning that all others must match.

std::vector<DeviceInfo> list_reference();
std::shared_ptr<Backend> open_reference(int index, const DeviceOptions& options);
std::shared_ptr<Backend> make_reference(ir::Subnormals subnormals);

}  // namespace variate::runtime
