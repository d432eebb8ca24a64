#include "variate/runtime/backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <string_view>
#include <system_error>
#include <thread>

#include <fmt/core.h>
#include <pthread.h>
#include <sched.h>

#include "variate/ir/support/error.hpp"
#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/support/exit.hpp"
#include "variate/runtime/support/library_search.hpp"

namespace variate::runtime {
namespace {

// With this many chunks, a thread that is descheduled delays the end only a little.
constexpr std::uint64_t chunks_per_thread = 32;

/// Waking a thread takes tens of microseconds, as long as a small launch does. So a waiting thread
/// spins for about that long before it sleeps.
template <class Condition>
void spin_until(const Condition& is_met) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (!is_met() && std::chrono::steady_clock::now() < end) {
    std::this_thread::yield();
  }
}

/// Sleeping on the mutex would undo what spinning gains.
void lock_spinning(std::unique_lock<std::mutex>& lock) {
  spin_until([&] { return lock.try_lock(); });
  if (!lock.owns_lock()) {
    lock.lock();
  }
}

/// One call of `parallel_for`. It lives on the caller's stack.
struct Job {
  RangeTask& task;
  std::uint64_t count;
  std::uint64_t chunk_size;
  std::uint64_t chunks;
  std::atomic<std::uint64_t> next_chunk = 0;

  // Changed under the pool's mutex.
  int vacancies = 0;
  std::atomic<int> helpers = 0;
  Job* next = nullptr;

  void run_chunks() {
    const ir::DefaultFloatMode float_mode;
    for (std::uint64_t chunk = next_chunk++; chunk < chunks; chunk = next_chunk++) {
      const std::uint64_t begin = chunk * chunk_size;
      task.run(begin, begin + std::min(chunk_size, count - begin));
    }
  }
};

/// Blocks asynchronous signals, so that threads started meanwhile leave them to the host's threads.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;

 private:
  sigset_t saved_{};
};

class Pool {
 public:
  void reserve(int helpers) {
    const std::lock_guard lock(mutex_);
    while (workers_ < helpers) {
      start_thread([this] { work(); });
      ++workers_;
    }
  }

  void run(Job& job, int helpers) {
    reserve(helpers);
    post(job, helpers);
    job.run_chunks();
    withdraw(job);
  }

 private:
  void post(Job& job, int helpers) {
    {
      const std::lock_guard lock(mutex_);
      job.vacancies = helpers;
      job.next = jobs_;
      jobs_ = &job;
    }
    ++posts_;
    for (int i = 0; i < helpers; ++i) {
      job_posted_.notify_one();
    }
  }

  void withdraw(Job& job) {
    spin_until([&] { return job.helpers == 0; });
    std::unique_lock lock(mutex_, std::defer_lock);
    lock_spinning(lock);
    Job** link = &jobs_;
    while (*link != &job) {
      link = &(*link)->next;
    }
    *link = job.next;
    helper_left_.wait(lock, [&] { return job.helpers == 0; });
  }

  Job* job_with_vacancy() const {
    Job* job = jobs_;
    while (job != nullptr && job->vacancies == 0) {
      job = job->next;
    }
    return job;
  }

  [[noreturn]] void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      job_posted_.wait(lock, [&] { return job_with_vacancy() != nullptr; });
      Job& job = *job_with_vacancy();
      --job.vacancies;
      ++job.helpers;
      lock.unlock();
      job.run_chunks();
      lock_spinning(lock);
      if (--job.helpers == 0) {
        helper_left_.notify_all();
      }
      if (job_with_vacancy() == nullptr) {
        const std::uint64_t seen = posts_;
        lock.unlock();
        spin_until([&] { return posts_ != seen; });
        lock_spinning(lock);
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable helper_left_;
  std::atomic<std::uint64_t> posts_ = 0;
  Job* jobs_ = nullptr;
  int workers_ = 0;
};

// A pool is never destroyed, as its workers sleep until the process ends. The child of a fork has
// none of them, and may have inherited a locked mutex, so it starts a pool of its own.
std::atomic<Pool*> current_pool = nullptr;
[[maybe_unused]] const int fork_handler =
    pthread_atfork(nullptr, nullptr, [] { leave_to_system(current_pool.exchange(nullptr)); });

Pool& pool() {
  Pool* existing = current_pool;
  if (existing != nullptr) {
    return *existing;
  }
  auto fresh = std::make_unique<Pool>();
  return current_pool.compare_exchange_strong(existing, fresh.get()) ? *fresh.release() : *existing;
}

int usable_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return CPU_COUNT(&allowed);
  }
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, max_threads);
}

int parse_thread_variable(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 1 || count > max_threads) {
    throw InputError(fmt::format("VARIATE_THREADS is '{}': set it to a whole number from 1 to {}",
                                 text, max_threads));
  }
  return count;
}

}  // namespace

int thread_count(int requested) {
  if (requested < 0 || requested > max_threads) {
    throw InputError(
        fmt::format("cannot run on {} threads: ask for 1 to {}", requested, max_threads));
  }
  if (requested > 0) {
    return requested;
  }
  const std::string chosen = variable("VARIATE_THREADS");
  return chosen.empty() ? usable_cores() : parse_thread_variable(chosen);
}

void parallel_for(std::uint64_t count, std::uint64_t grain, int threads, RangeTask& task) {
  if (count == 0) {
    return;
  }
  const std::uint64_t grains = (count - 1) / std::max<std::uint64_t>(grain, 1) + 1;
  const int helpers = static_cast<int>(std::min<std::uint64_t>(threads, grains)) - 1;
  const std::uint64_t chunks = helpers == 0 ? 1 : (helpers + 1) * chunks_per_thread;
  const std::uint64_t chunk_size = std::max(count / chunks, std::uint64_t{1});
  Job job{task, count, chunk_size, (count - 1) / chunk_size + 1};
  if (helpers == 0) {
    job.run_chunks();
  } else {
    pool().run(job, helpers);
  }
}

void reserve_threads(int threads) {
  pool().reserve(threads - 1);
}

void start_thread(std::function<void()> body) {
  const BlockedSignals blocked;
  try {
    std::thread(std::move(body)).detach();
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot start a thread ({}): ask for fewer with VARIATE_THREADS",
                            error.what()));
  }
}

}  // namespace variate::runtime
