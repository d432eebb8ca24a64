#include "tools/cli/temporary_name.hpp"

#include <atomic>
#include <csignal>
#include <random>

#include <fmt/core.h>
#include <unistd.h>

namespace variate::cli {
namespace {

std::atomic<const char*> doomed_path = nullptr;

void remove_and_die(int number) {
  if (const char* path = doomed_path) {
    unlink(path);
  }
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catch_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGABRT}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(number, remove_and_die) == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
}

}  // namespace

TemporaryName::TemporaryName(const std::string& folder)
    : path_(fmt::format("{}/.variate-{}-{:08x}.tmp", folder, getpid(), std::random_device()())) {
  doomed_path = path();
  catch_signals();
}

TemporaryName::~TemporaryName() {
  unlink(path());
  doomed_path = nullptr;
}

}  // namespace variate::cli
