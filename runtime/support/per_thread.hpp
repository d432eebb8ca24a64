#pragma once

#include <utility>

#include "variate/runtime/support/exit.hpp"

namespace variate::runtime {

/// This thread's own T, one for each `Use`. Unlike a thread_local, it may be asked for while the
/// thread or the process ends, as by a host's static destructor.
template <class Use, class T>
T& per_thread() {
  thread_local T* own = nullptr;
  thread_local bool has_ended = false;
  struct Owner {
    ~Owner() {
      has_ended = true;
      delete std::exchange(own, nullptr);
    }
  };
  if (own == nullptr) {
    own = new T;
    if (has_ended) {
      leave_to_system(own);
    } else {
      thread_local const Owner owner;
    }
  }
  return *own;
}

}  // namespace variate::runtime
