#pragma once

namespace variate::runtime {

// A static buffer or kernel may be destroyed after its driver has shut down. From the moment that
// may be so, what is on a device is left for the system to reclaim.

/// Call it once a device is open. Exit handlers run backward, so this one runs before the driver's.
void watch_for_exit();
bool is_exiting();

struct DeleteUnlessExiting {
  template <class T>
  void operator()(const T* resource) const {
    if (!is_exiting()) {
      delete resource;
    }
  }
};

}  // namespace variate::runtime
