#pragma once

#include "variate/runtime/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_hip();
std::shared_ptr<Backend> open_hip(int index, const DeviceOptions& options);

/// The source is the same for every architecture, and needs no compiler.
std::string emit_hip(const ir::Program& program, std::string_view architecture);

/// The code object's instructions, for gfx90a unless an architecture is given.
std::string emit_amdgcn(const ir::Program& program, std::string_view architecture);

}  // namespace variate::runtime
