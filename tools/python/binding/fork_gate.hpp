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

void before_fork();
void after_fork_in_parent();
void after_fork_in_child();

}  // namespace variate::python
