#pragma once

#include <string>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/toolchain/kernel_stats.hpp"
#include "variate/runtime/compile/toolchain/rtc.hpp"

/// NVIDIA's run-time compiler. It needs no GPU. Each function throws an Error that says what to
/// install if the compiler is missing.
namespace variate::runtime::nvrtc {

/// Machine code, through the cache.
Binary compile_to_cubin(const RtcJob& job);

/// Compiles past the cache, since the numbers come from the assembler's log.
KernelStats stats(const RtcJob& job);

/// PTX text, for reading.
std::string compile_to_ptx(const RtcJob& job);

}  // namespace variate::runtime::nvrtc
