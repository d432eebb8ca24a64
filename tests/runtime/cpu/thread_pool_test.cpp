#include "variate/runtime/backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <functional>
#include <latch>
#include <thread>
#include <vector>

#include <doctest/doctest.h>
#include <unistd.h>

#include "tests/support/alone.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

void for_each_item(std::uint64_t count, std::uint64_t grain, int threads,
                   std::function<void(std::uint64_t)> visit) {
  struct Task final : RangeTask {
    std::function<void(std::uint64_t)> visit;
    void run(std::uint64_t begin, std::uint64_t end) noexcept override {
      for (std::uint64_t item = begin; item < end; ++item) {
        visit(item);
      }
    }
  } task;
  task.visit = std::move(visit);
  parallel_for(count, grain, threads, task);
}

bool visits_each_item_once(std::uint64_t count, std::uint64_t grain, int threads) {
  std::vector<std::atomic<int>> visits(count);
  for_each_item(count, grain, threads, [&](std::uint64_t item) { ++visits.at(item); });
  return std::ranges::all_of(visits, [](const std::atomic<int>& times) { return times == 1; });
}

/// Calls `visit` on each of `threads` threads. It returns only if they really run side by side.
void on_each_thread(int threads, const std::function<void()>& visit) {
  std::latch all_arrived(threads);
  for_each_item(threads, 1, threads, [&](std::uint64_t) {
    all_arrived.arrive_and_wait();
    visit();
  });
}

TEST_CASE("the pool visits each item once") {
  for (std::uint64_t count : {0, 1, 2, 7, 1000, 4099}) {
    for (std::uint64_t grain : {0, 1, 3, 5000}) {
      for (int threads : {1, 2, 5}) {
        CHECK(visits_each_item_once(count, grain, threads));
      }
    }
  }
}

TEST_CASE("work within one grain stays on the calling thread") {
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> on_caller = 0;
  for_each_item(100, 100, 4, [&](std::uint64_t) {
    std::this_thread::yield();
    on_caller += std::this_thread::get_id() == caller ? 1 : 0;
  });
  CHECK(on_caller == 100);
}

TEST_CASE("many threads share the pool") {
  std::atomic<int> right = 0;
  std::vector<std::jthread> callers(4);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int i = 0; i < 100; ++i) {
        right += visits_each_item_once(200, 1, 3) ? 1 : 0;
      }
    });
  }
  callers.clear();
  CHECK(right == 400);
}

TEST_CASE("the child of a fork gets threads of its own") {
  on_each_thread(3, [] {});
  const int status = test::in_child([] {
    alarm(60);
    on_each_thread(3, [] {});
    return true;
  });
  CHECK(status == 0);
}

bool rounds_upward() {
  const volatile float tiny = 1e-20F;
  return 1 + tiny > 1;
}

TEST_CASE("tasks round to nearest, and the caller keeps its own mode") {
  std::atomic<int> upward = 0;
  std::fesetround(FE_UPWARD);
  on_each_thread(8, [&] { upward += rounds_upward() ? 1 : 0; });
  const bool still_upward = rounds_upward();
  std::fesetround(FE_TONEAREST);
  CHECK(upward == 0);
  CHECK(still_upward);
}

TEST_CASE("the thread count is the one asked for, else VARIATE_THREADS") {
  setenv("VARIATE_THREADS", "3", 1);
  CHECK(thread_count() == 3);
  CHECK(thread_count(5) == 5);
  for (const char* wrong : {"0", "-1", "2x", "many", "99999999999"}) {
    setenv("VARIATE_THREADS", wrong, 1);
    CHECK_THROWS_AS(thread_count(), InputError);
  }
  unsetenv("VARIATE_THREADS");
  CHECK(thread_count() >= 1);
  CHECK_THROWS_AS(thread_count(-1), InputError);
  CHECK_THROWS_AS(thread_count(max_threads + 1), InputError);
}

}  // namespace
}  // namespace variate::runtime
