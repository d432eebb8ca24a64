#pragma once

#include <string>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/hip/comgr.hpp"
#include "variate/runtime/compile/toolchain/rtc.hpp"

/// AMD's run-time compiler. It needs no GPU. Each function throws an Error that says what to
/// install if the compiler is missing.
namespace variate::runtime::hiprtc {

/// The library's file, with no link in its path.
const std::string& path();
/// Its name and version.
const std::string& identity();

/// The code object manager that hiprtc uses.
const hip::Comgr& comgr();

/// An ELF code object, through the cache.
Binary compile(const RtcJob& job);

}  // namespace variate::runtime::hiprtc
