#include "variate/runtime/support/home_process.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

/// Counts forks, which is cheaper than a system call for the process id. It needs no lock, since it
/// changes only while a child has one thread.
unsigned generation = 0;

}  // namespace

HomeProcess::HomeProcess() : generation_(generation) {
  [[maybe_unused]] static const int fork_handler =
      pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

bool HomeProcess::is_this() const {
  return generation_ == generation;
}

void HomeProcess::check(std::string_view driver) const {
  if (!is_this()) {
    throw Error(fmt::format(
        "{} cannot be used after a fork; start a new process, or use the device 'cpu'", driver));
  }
}

}  // namespace variate::runtime
