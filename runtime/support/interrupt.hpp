#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

namespace variate::runtime {

/// A scope in which this thread's long work on the host calls `check` about once per `interval`, as
/// Python needs for Ctrl-C. If `check` throws, the work ends, and no other thread is still doing
/// it.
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
  /// Polls now and then, for a loop whose iterations are too short to read the clock in each.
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
