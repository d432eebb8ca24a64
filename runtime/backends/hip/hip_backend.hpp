#pragma once

#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_hip();
std::shared_ptr<Backend> open_hip(int index, const DeviceOptions& options);

inline constexpr std::string_view default_hip_architecture = "gfx90a";

/// A code object. An empty architecture means the default.
Binary compile_hip(const ir::Program& program, std::string_view architecture);

/// The source is the same for every architecture, and needs no compiler.
std::string emit_hip(const ir::Program& program, std::string_view architecture,
                     ir::Tags tags = ir::Tags::off);

/// The code object's instructions.
std::string emit_amdgcn(const ir::Program& program, std::string_view architecture,
                        ir::Tags tags = ir::Tags::off);

}  // namespace variate::runtime
