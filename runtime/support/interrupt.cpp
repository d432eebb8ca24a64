#include "variate/runtime/support/interrupt.hpp"

#include <utility>

namespace variate::runtime {
namespace {

thread_local Interruptible* innermost = nullptr;

}  // namespace

Interruptible::Interruptible(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(innermost, this)) {}

Interruptible::~Interruptible() {
  innermost = outer_;
}

bool Interruptible::poll() {
  Interruptible* scope = innermost;
  if (scope == nullptr) {
    return false;
  }
  if (const Clock::time_point now = Clock::now(); now >= scope->due_) {
    // The first poll only starts the clock, so that short work is never checked.
    if (std::exchange(scope->due_, now + interval) != Clock::time_point()) {
      scope->check_();
    }
  }
  return true;
}

}  // namespace variate::runtime
