#pragma once

#include <functional>

#include "variate/ir/support/float_mode.hpp"

namespace variate::runtime {

// A static buffer or kernel may be destroyed after its driver has shut down. So once the process
// starts to exit, device resources are left for the system to reclaim.
//
// The library's own registries and caches are never destroyed for another reason: a static
// destructor or another thread may still call the library.

/// Call this after a driver has started. Exit handlers run in reverse order, so ours then runs
/// before the driver's. It first calls `finish`, for a driver that may crash if it is torn down
/// with work queued. `finish` must not throw.
void watch_for_exit(std::function<void()> finish = {});

bool is_exiting();

/// Leaks a resource but keeps it reachable, so that a leak checker does not report it.
void leave_to_system(const void* resource);

struct DeleteUnlessExiting {
  template <class T>
  void operator()(const T* resource) const {
    if (is_exiting()) {
      leave_to_system(resource);
    } else {
      const ir::DefaultFloatMode float_mode;
      delete resource;
    }
  }
};

}  // namespace variate::runtime
