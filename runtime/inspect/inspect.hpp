#pragma once

#include <string>
#include <vector>

#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/compile/toolchain/kernel_stats.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {

// Ways to look at a kernel. Like `emit`, they need no device.

/// The lines of a text target, each with the C++ statements that it came from. Machine code
/// (`amdgcn` and `assembly`) has no origins.
Listing emit_listing(const Kernel& kernel, Target target, std::string_view architecture = {});

/// Like `emit`, with those origins as the target's own line information: `#line` in CUDA and HIP,
/// `.loc` in PTX, OpLine in SPIR-V, and comments elsewhere. Throws an InputError for machine code.
std::string emit_with_line_info(const Kernel& kernel, Target target,
                                std::string_view architecture = {});

/// The name of a pass, and the IR that it produced.
struct PassResult {
  std::string pass;
  std::string ir;
};

/// The IR as it was traced, and after each pass on the way to that target.
std::vector<PassResult> ir_after_each_pass(const Kernel& kernel, Target target,
                                           std::string_view architecture = {});

/// Compiles for CUDA, HIP or the CPU, and reports the registers and the code size. Either target of
/// each will do. Throws an InputError for the other targets, where a driver allocates registers.
KernelStats kernel_stats(const Kernel& kernel, Target target, std::string_view architecture = {});

}  // namespace variate
