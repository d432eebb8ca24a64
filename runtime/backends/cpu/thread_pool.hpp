#pragma once

#include <cstdint>
#include <functional>

namespace variate::runtime {

constexpr int max_threads = 4096;

/// `requested` if it is not 0, else VARIATE_THREADS, else the number of cores that this process
/// may use. Throws an InputError for a number outside 1 to `max_threads`.
int thread_count(int requested = 0);

/// Work on a range of items that can be done in any order, on any threads.
class RangeTask {
 public:
  virtual void run(std::uint64_t begin, std::uint64_t end) noexcept = 0;

 protected:
  ~RangeTask() = default;
};

/// Runs `task` over the items from 0 to `count`, and returns when all are done. It uses the calling
/// thread and up to `threads` - 1 more from a pool that the process shares, but at most one for
/// each `grain` items. The task runs in the default floating-point mode.
///
/// It is safe from many threads at once, and in a forked child. It allocates only to start threads.
void parallel_for(std::uint64_t count, std::uint64_t grain, int threads, RangeTask& task);

/// Starts the threads that a `parallel_for` may need, so that the later call cannot fail.
void reserve_threads(int threads);

/// Runs `body` on a new thread, which leaves the process's signals to the others. Throws an Error
/// if the system refuses one.
void start_thread(std::function<void()> body);

}  // namespace variate::runtime
