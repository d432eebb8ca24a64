#include "tools/python/binding/fork_gate.hpp"

#include <condition_variable>
#include <mutex>

namespace variate::python {
namespace {

struct Gate {
  std::mutex mutex;
  std::condition_variable changed;
  int threads_inside = 0;
  /// These are set before waiting, so that a stream of new calls cannot starve the waiter.
  bool is_forking = false;
  bool is_exiting = false;
};

/// Never destroyed, as a daemon thread may still wait there at exit.
Gate* gate = new Gate;

/// How many times this thread has closed the gate, since a fork hook may itself fork. While that is
/// above 0 the thread leaves the gate alone, because in a child its mutex may be locked for good.
thread_local int closings = 0;

}  // namespace

ForkGuard::ForkGuard() {
  if (closings > 0) {
    return;
  }
  std::unique_lock lock(gate->mutex);
  gate->changed.wait(lock, [] { return !gate->is_forking && !gate->is_exiting; });
  ++gate->threads_inside;
}

ForkGuard::~ForkGuard() {
  if (closings > 0) {
    return;
  }
  const std::scoped_lock lock(gate->mutex);
  if (--gate->threads_inside == 0) {
    gate->changed.notify_all();
  }
}

void before_fork() {
  if (closings++ > 0) {
    return;
  }
  std::unique_lock lock(gate->mutex);
  gate->changed.wait(lock, [] { return !gate->is_forking; });
  gate->is_forking = true;
  gate->changed.wait(lock, [] { return gate->threads_inside == 0; });
}

void after_fork_in_parent() {
  // The gate was never closed if the package was imported by a hook of this very fork.
  if (closings == 0) {
    return;
  }
  if (--closings > 0) {
    return;
  }
  const std::scoped_lock lock(gate->mutex);
  gate->is_forking = false;
  gate->changed.notify_all();
}

void after_fork_in_child() {
  gate = new Gate;
  closings = 0;
}

void before_exit() {
  if (closings++ > 0) {
    return;
  }
  std::unique_lock lock(gate->mutex);
  gate->is_exiting = true;
  gate->changed.wait(lock, [] { return gate->threads_inside == 0; });
}

}  // namespace variate::python
