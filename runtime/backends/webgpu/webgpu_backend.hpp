#pragma once

#include "variate/codegen/legalize/floats.hpp"
#include "variate/ir/text/listing.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_webgpu();
std::shared_ptr<Backend> open_webgpu(int index, const DeviceOptions& options);

/// The first adapter, held to smaller bindings and buffers than it allows.
std::shared_ptr<Backend> make_webgpu(u64 binding_bytes, u64 buffer_bytes);

/// What emitted WGSL does in software: little for "", and all for "portable".
codegen::Inexact wgsl_inexact(std::string_view architecture);

std::string emit_wgsl(const ir::Program& program, std::string_view architecture,
                      ir::Tags tags = ir::Tags::off);

}  // namespace variate::runtime
