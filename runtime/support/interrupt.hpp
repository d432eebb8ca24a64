#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace variate::runtime {

/// While it lives, this thread's long work on the host stops to call `check` about once an
/// `interval`. What that throws ends the work, and by then no other thread is doing any of it.
class Interruptible {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::duration interval = std::chrono::milliseconds(100);

  explicit Interruptible(std::function<void()> check);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  /// Calls this thread's check if it is due, and says whether there is one. The check may use the
  /// library itself, so hold no lock here but a recursive one.
  static bool poll();
  /// For a loop whose turns are too short to read the clock in each.
  static void poll_at(std::uint64_t turn) {
    if (turn % 65536 == 65535) {
      poll();
    }
  }

 private:
  std::function<void()> check_;
  Clock::time_point due_;
  Interruptible* outer_;
};

}  // namespace variate::runtime
