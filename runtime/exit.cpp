#include "variate/runtime/exit.hpp"

#include <atomic>
#include <cstdlib>

namespace variate::runtime {
namespace {

std::atomic<bool> exiting = false;

}  // namespace

void watch_for_exit() {
  std::atexit([] { exiting = true; });
}

bool is_exiting() {
  return exiting;
}

}  // namespace variate::runtime
