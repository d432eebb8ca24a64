#pragma once

namespace variate::python {

/// Held by each thread that is inside the library without the GIL. A fork waits until none is, so
/// that the child inherits no lock whose owner it lacks. Neither side may wait with the GIL.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

/// Until one of the next two, only this thread passes, as other hooks of the fork may sample.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();

/// The same for good, so that no daemon thread is inside while static objects are destroyed.
void before_exit();

}  // namespace variate::python
