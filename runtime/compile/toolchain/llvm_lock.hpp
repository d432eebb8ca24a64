#pragma once

#include <mutex>
#include <shared_mutex>

namespace variate::runtime {

/// AMD's compiler may be linked to a libLLVM of the same name as ours, and then the loader gives
/// both the same one. It resets LLVM's global options at each compile, so it takes this lock for
/// itself, and the CPU's compiles share it.
inline std::shared_mutex& llvm_lock() {
  static std::shared_mutex mutex;
  return mutex;
}

}  // namespace variate::runtime
