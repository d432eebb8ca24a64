#include "variate/runtime/backends/cpu/queue.hpp"

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <utility>

#include <pthread.h>

#include "variate/runtime/backends/cpu/thread_pool.hpp"
#include "variate/runtime/support/exit.hpp"

namespace variate::runtime::cpu_queue {
namespace {

/// This bounds the memory when a caller launches faster than its kernels run.
constexpr std::size_t max_posted = 256;

/// Each piece of work draws a ticket, and runs when all those before it have finished.
class Queue {
 public:
  bool begin_turn(Turn::Wait wait) {
    std::unique_lock lock(mutex_);
    if (wait == Turn::Wait::no && finished_ != drawn_) {
      return false;
    }
    const std::uint64_t ticket = drawn_++;
    caller_may_go_.wait(lock, [&] { return finished_ == ticket; });
    return true;
  }

  void end_turn() {
    const std::lock_guard lock(mutex_);
    finish();
  }

  void post(Work work, std::span<const std::byte> payload) {
    std::unique_lock lock(mutex_);
    if (!ring_) {
      auto ring = std::make_unique<Ring>();
      start_thread([this] { serve(); });
      ring_ = std::move(ring);
    }
    has_room_.wait(lock, [&] { return waiting_ < max_posted; });
    Posted& posted = (*ring_)[(front_ + waiting_++) % max_posted];
    posted.ticket = drawn_++;
    posted.work = std::move(work);
    std::ranges::copy(payload, posted.payload.begin());
    worker_may_go_.notify_one();
  }

 private:
  struct Posted {
    std::uint64_t ticket;
    Work work;
    alignas(std::max_align_t) std::array<std::byte, max_payload> payload;
  };
  using Ring = std::array<Posted, max_posted>;

  bool is_workers_turn() const { return waiting_ > 0 && (*ring_)[front_].ticket == finished_; }

  void finish() {
    ++finished_;
    (is_workers_turn() ? worker_may_go_ : caller_may_go_).notify_all();
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      worker_may_go_.wait(lock, [&] { return is_workers_turn(); });
      Posted& posted = (*ring_)[front_];
      lock.unlock();
      posted.work(posted.payload.data());
      posted.work = nullptr;
      lock.lock();
      front_ = (front_ + 1) % max_posted;
      if (--waiting_ == max_posted / 2) {
        has_room_.notify_all();
      }
      finish();
    }
  }

  std::mutex mutex_;
  std::condition_variable caller_may_go_;
  std::condition_variable worker_may_go_;
  std::condition_variable has_room_;
  /// It is allocated when the worker thread starts.
  std::unique_ptr<Ring> ring_;
  std::size_t front_ = 0;
  std::size_t waiting_ = 0;
  std::uint64_t drawn_ = 0;
  std::uint64_t finished_ = 0;
};

Queue*& queue();

/// A fork takes a turn, so that the child's buffers hold all that was launched. The child has no
/// worker, and may have inherited a locked mutex, so it starts a queue of its own.
Queue* first_queue() {
  pthread_atfork([] { queue()->begin_turn(Turn::Wait::yes); }, [] { queue()->end_turn(); },
                 [] { leave_to_system(std::exchange(queue(), new Queue)); });
  return new Queue;
}

/// Never destroyed, as its worker sleeps until the process ends.
Queue*& queue() {
  static Queue* current = first_queue();
  return current;
}

}  // namespace

Turn::Turn(Wait wait) : is_taken_(queue()->begin_turn(wait)) {}

Turn::~Turn() {
  if (is_taken_) {
    queue()->end_turn();
  }
}

void post(Work work, std::span<const std::byte> payload) {
  // No kernel may still be running when the caller's statics are destroyed.
  [[maybe_unused]] static const int exit_handler = std::atexit(drain);
  queue()->post(std::move(work), payload);
}

void drain() {
  const Turn turn;
}

}  // namespace variate::runtime::cpu_queue
