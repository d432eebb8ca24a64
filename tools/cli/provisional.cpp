#include "tools/cli/provisional.hpp"

#include <csignal>
#include <random>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

namespace variate::cli {
namespace {

std::atomic<Provisional*> newest = nullptr;

}  // namespace

Provisional::Provisional(std::string path) : path_(std::move(path)), older_(newest.load()) {
  newest = this;
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGABRT}) {
    // One that is ignored, as under nohup, stays so.
    if (std::signal(number, remove_all_and_die) == SIG_IGN) {
      std::signal(number, SIG_IGN);
    }
  }
}

Provisional::~Provisional() {
  remove();
  std::atomic<Provisional*>* link = &newest;
  while (*link != this) {
    link = &link->load()->older_;
  }
  *link = older_.load();
}

void Provisional::remove_all_and_die(int signal_number) {
  for (const Provisional* each = newest; each != nullptr; each = each->older_) {
    each->remove();
  }
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void Provisional::remove() const {
  if (unlink(path()) != 0) {
    rmdir(path());
  }
}

std::string temporary_name(const std::string& folder) {
  return fmt::format("{}/.variate-{}-{:08x}.tmp", folder, getpid(), std::random_device()());
}

}  // namespace variate::cli
