#include "variate/runtime/compile/hip/trial.hpp"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime::hip {
namespace {

/// The child reports success by this last byte, since the host program may reap it before we can.
constexpr char survived = '\0';

[[noreturn]] void run_child(const std::function<void()>& work, int output) {
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  // A crash must leave no core file, and run none of the host program's handlers.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  for (const int signal : {SIGABRT, SIGSEGV}) {
    std::signal(signal, SIG_DFL);
  }
  std::atexit([] { _exit(1); });
  try {
    work();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the parent will meet it too, and can report it
  }
  _exit(write(output, &survived, 1) == 1 ? 0 : 1);
}

}  // namespace

std::optional<std::string> crash_message_of(const std::function<void()>& work) {
  std::array ends = {-1, -1};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  const int failure = errno;
  if (child == 0) {
    run_child(work, ends[1]);
  }
  close(ends[1]);
  std::string printed;
  char byte = 0;
  for (ssize_t count = 0; child > 0 && (count = read(ends[0], &byte, 1)) != 0;) {
    printed.append(count == 1 ? 1 : 0, byte);
  }
  close(ends[0]);
  if (child < 0) {
    throw Error(fmt::format("cannot start a process to try hiprtc in: {}", std::strerror(failure)));
  }
  waitpid(child, nullptr, 0);
  return printed.ends_with(survived) ? std::nullopt
                                     : std::optional(printed.substr(0, printed.find('\n')));
}

}  // namespace variate::runtime::hip
