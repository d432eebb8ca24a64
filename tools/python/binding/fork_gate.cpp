#include "tools/python/binding/fork_gate.hpp"

#include <mutex>
#include <shared_mutex>

namespace variate::python {
namespace {

struct Gate {
  /// A fork that waits holds it, or busy threads could keep the fork out for ever.
  std::mutex turnstile;
  std::shared_mutex inside;
};

/// Never destroyed, as a daemon thread may still pass it at exit.
Gate* gate = new Gate;

}  // namespace

ForkGuard::ForkGuard() {
  const std::scoped_lock lock(gate->turnstile);
  gate->inside.lock_shared();
}

ForkGuard::~ForkGuard() {
  gate->inside.unlock_shared();
}

void before_fork() {
  gate->turnstile.lock();
  gate->inside.lock();
}

void after_fork_in_parent() {
  gate->inside.unlock();
  gate->turnstile.unlock();
}

void after_fork_in_child() {
  gate = new Gate;
}

}  // namespace variate::python
