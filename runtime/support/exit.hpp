#pragma once

#include <functional>

#include "variate/ir/support/float_mode.hpp"

namespace variate::runtime {

// A static buffer or kernel may be destroyed after its driver has shut down. From the moment that
// may be so, what is on a device is left for the system to reclaim.
//
// That guards the drivers, whoever owns the object. The library's own registries and caches are
// never destroyed for another reason: a static destructor or another thread may still call it.

/// Call it once a device has run what it needs to start. Exit handlers run backward, so ours then
/// runs before the driver's. First it calls `finish`, for a driver that may crash if it is torn
/// down under queued work. That must not throw.
void watch_for_exit(std::function<void()> finish = {});

bool is_exiting();

/// Keeps it within reach, so that a leak checker does not report it.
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
