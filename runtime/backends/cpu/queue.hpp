#pragma once

#include <cstddef>
#include <functional>
#include <span>

/// Orders all work on the CPU: one job at a time, in the order of the calls. The process has one
/// queue, since its CPU devices share the cores. A fork and an exit both wait for it.
namespace variate::runtime::cpu_queue {

/// A place in the queue for work on the caller's own thread. It allocates nothing.
class Turn {
 public:
  enum class Wait : bool { no, yes };

  /// Waits for all earlier work, or with Wait::no gives up if there is any.
  explicit Turn(Wait wait = Wait::yes);
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn();

  bool is_taken() const { return is_taken_; }

 private:
  bool is_taken_;
};

inline constexpr std::size_t max_payload = 1024;
using Work = std::function<void(const std::byte* payload)>;

/// Queues `work` for the queue's thread, with a copy of at most `max_payload` bytes that is aligned
/// for any type. `work` must not throw. This waits only if the queue is full, and allocates only to
/// start that thread.
void post(Work work, std::span<const std::byte> payload = {});

/// Waits for all work so far.
void drain();

}  // namespace variate::runtime::cpu_queue
