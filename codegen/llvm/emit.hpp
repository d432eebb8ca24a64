#pragma once

#include <string>

#include "variate/codegen/llvm/target.hpp"
#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::codegen::llvm {

/// What the emitted function is given for each of the kernel's parameters.
struct KernelArgument {
  u64 bits = 0;          ///< A scalar's bits, or a buffer's number of elements.
  void* data = nullptr;  ///< A buffer's first element.
};

/// Runs the workgroups from `begin` up to `end`, which is greater. With `streaming`, write-only
/// buffers are written past the caches where that is possible.
using KernelFunction = void(const KernelArgument* arguments, u32 begin, u32 end, bool streaming);

inline constexpr const char* kernel_symbol = "variate_kernel";

/// The text of an LLVM module that defines one KernelFunction, in which each invocation is a lane
/// of a vector. It is for a 64-bit little-endian CPU, and LLVM 18 or newer.
std::string emit(const ir::Program& source, const Target& cpu, ir::Tags tags = ir::Tags::off,
                 const std::string& symbol = kernel_symbol);

}  // namespace variate::codegen::llvm
