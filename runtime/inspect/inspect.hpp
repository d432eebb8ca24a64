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

/// As `emit`, with those origins in the target's own way: `#line` in CUDA and HIP, `.loc` in PTX,
/// OpLine in SPIR-V, and comments elsewhere. Throws an InputError for machine code.
std::string emit_with_line_info(const Kernel& kernel, Target target,
                                std::string_view architecture = {});

struct PassResult {
  std::string pass;
  std::string ir;
};

/// The IR as it was traced, and after each pass on the way to that target.
std::vector<PassResult> ir_after_each_pass(const Kernel& kernel, Target target,
                                           std::string_view architecture = {});

/// Compiles for CUDA, HIP or the CPU, named by either of its targets. Throws an InputError for the
/// other targets, whose registers are up to a driver.
KernelStats kernel_stats(const Kernel& kernel, Target target, std::string_view architecture = {});

}  // namespace variate
