#include "variate/runtime/cpu/queue.hpp"

#include <condition_variable>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <mutex>

#include <pthread.h>

#include "variate/runtime/cpu/thread_pool.hpp"

namespace variate::runtime::cpu_queue {
namespace {

/// Keeps a caller that is quicker than its kernels from filling the memory.
constexpr std::size_t max_posted = 1024;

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

  void post(std::function<void()> work) {
    std::unique_lock lock(mutex_);
    if (!has_worker_) {
      start_thread([this] { serve(); });
      has_worker_ = true;
    }
    has_room_.wait(lock, [&] { return posted_.size() < max_posted; });
    posted_.push_back({drawn_, std::move(work)});
    ++drawn_;
    worker_may_go_.notify_one();
  }

 private:
  struct Posted {
    std::uint64_t ticket;
    std::function<void()> work;
  };

  bool is_workers_turn() const { return !posted_.empty() && posted_.front().ticket == finished_; }

  void finish() {
    ++finished_;
    (is_workers_turn() ? worker_may_go_ : caller_may_go_).notify_all();
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      worker_may_go_.wait(lock, [&] { return is_workers_turn(); });
      const std::function<void()> work = std::move(posted_.front().work);
      posted_.pop_front();
      if (posted_.size() == max_posted / 2) {
        has_room_.notify_all();
      }
      lock.unlock();
      work();
      lock.lock();
      finish();
    }
  }

  std::mutex mutex_;
  std::condition_variable caller_may_go_;
  std::condition_variable worker_may_go_;
  std::condition_variable has_room_;
  std::deque<Posted> posted_;
  std::uint64_t drawn_ = 0;
  std::uint64_t finished_ = 0;
  bool has_worker_ = false;
};

Queue*& queue();

/// A fork takes a turn, so that the child's buffers hold all that was launched. The child has no
/// worker, and may have inherited a locked mutex, so it starts a queue of its own.
Queue* first_queue() {
  pthread_atfork([] { queue()->begin_turn(Turn::Wait::yes); }, [] { queue()->end_turn(); },
                 [] { queue() = new Queue; });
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

void post(std::function<void()> work) {
  // No kernel may still be running when the statics of LLVM or of the caller are destroyed.
  [[maybe_unused]] static const int exit_handler = std::atexit(drain);
  queue()->post(std::move(work));
}

void drain() {
  const Turn turn;
}

}  // namespace variate::runtime::cpu_queue
