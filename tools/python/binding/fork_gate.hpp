#pragma once

namespace variate::python {

/// Each thread holds one while it is inside the library without the GIL. A fork waits until none is
/// held, so that the child inherits no locked mutex. Neither side may hold the GIL as it waits.
class ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

/// `before_fork` blocks new ForkGuards until one of the other two is called. The forking thread is
/// exempt, since other fork hooks may sample.
void before_fork();
void after_fork_in_parent();
void after_fork_in_child();

/// Blocks them permanently, so that no daemon thread is inside while static objects are destroyed.
void before_exit();

}  // namespace variate::python
