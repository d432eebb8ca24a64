#pragma once

#include <string>
#include <string_view>

#include "variate/runtime/compile/cache/cache.hpp"

/// NVIDIA's run-time compiler. It needs no GPU. Each function throws an Error that says what to
/// install if the compiler is missing.
namespace variate::runtime::nvrtc {

struct Job {
  std::string_view name;
  std::string_view source;
  std::string architecture;  ///< "sm_90". An unknown one is an InputError.
  bool fast_math = false;    ///< Allows contraction, and approximate division and square roots.
};

struct Report {
  std::string compiler;  ///< "NVRTC 13.0".
  std::string cubin;
  /// What the assembler says of its registers and spills.
  std::string log;
};

/// Machine code, through the cache.
Binary compile_to_cubin(const Job& job);

/// Machine code, compiled anew.
Report compile_with_report(const Job& job);

/// PTX text, for reading.
std::string compile_to_ptx(const Job& job);

}  // namespace variate::runtime::nvrtc
