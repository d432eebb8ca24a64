#pragma once

#include <mutex>
#include <shared_mutex>

namespace variate::runtime {

/// AMD's compiler may be linked to a libLLVM of the same name as ours, and then both get the same
/// copy. It resets LLVM's global options at each compile, so it holds this lock exclusively, and
/// the CPU's compiles hold it shared.
inline std::shared_mutex& llvm_lock() {
  static std::shared_mutex mutex;
  return mutex;
}

}  // namespace variate::runtime
