#include "variate/runtime/support/exit.hpp"

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

namespace variate::runtime {
namespace {

std::atomic<bool> exiting = false;

struct Finishers {
  std::mutex mutex;
  std::vector<std::function<void()>> all;
};

Finishers& finishers() {
  static auto& only = *new Finishers;
  return only;
}

void begin_exit() {
  const ir::DefaultFloatMode float_mode;
  const std::scoped_lock lock(finishers().mutex);
  for (const std::function<void()>& finish : std::exchange(finishers().all, {})) {
    finish();
  }
  exiting = true;
}

}  // namespace

void watch_for_exit(std::function<void()> finish) {
  if (finish) {
    const std::scoped_lock lock(finishers().mutex);
    finishers().all.push_back(std::move(finish));
  }
  std::atexit(begin_exit);
}

bool is_exiting() {
  return exiting;
}

void leave_to_system(const void* resource) {
  struct Left {
    const void* resource;
    const Left* earlier = nullptr;
  };
  static std::atomic<const Left*> latest = nullptr;
  auto* left = new Left{resource};
  left->earlier = latest.exchange(left);
}

}  // namespace variate::runtime
