#pragma once

#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/cpu/architecture.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

// The host's cores as a device. A small launch with nothing before it runs on the caller's thread,
// and any other is queued.

std::vector<DeviceInfo> list_cpu();
std::shared_ptr<Backend> open_cpu(int index, const DeviceOptions& options);

/// `threads` is as in DeviceOptions. Throws an InputError if the host cannot run `architecture`.
std::shared_ptr<Backend> make_cpu(const CpuArchitecture& architecture, int threads = 0);

/// The targets `llvm` and `asm`. Any architecture can be emitted on any host.
std::string emit_llvm(const ir::Program& program, std::string_view architecture,
                      ir::Tags tags = ir::Tags::off);
std::string emit_assembly(const ir::Program& program, std::string_view architecture,
                          ir::Tags tags = ir::Tags::off);

}  // namespace variate::runtime
