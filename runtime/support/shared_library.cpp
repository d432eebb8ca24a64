#include "variate/runtime/support/shared_library.hpp"

#include <algorithm>
#include <array>
#include <clocale>
#include <utility>

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/resource.h>

#include "variate/ir/support/error.hpp"

namespace variate::runtime {
namespace {

std::string loaded_path(void* handle, const std::string& candidate) {
  link_map* map = nullptr;
  const bool known = dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0;
  return known ? map->l_name : candidate;
}

/// The loader's last error, in English. It gives no error number, so only its words tell failures
/// apart.
std::string last_failure() {
  static locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t hosts = uselocale(plain);
  std::string failure = dlerror();
  uselocale(hosts);
  return failure;
}

bool is_failure_to_map(const std::string& failure) {
  return std::ranges::any_of(
      std::array{"failed to map", "cannot map", "Cannot allocate memory"},
      [&](const char* words) { return failure.find(words) != std::string::npos; });
}

/// Describes the process's memory limit, or returns an empty string if it has none.
std::string memory_limit() {
  for (const auto& [resource, flag] : {std::pair(RLIMIT_AS, 'v'), std::pair(RLIMIT_DATA, 'd')}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      return fmt::format("`ulimit -{}`, which is {}", flag, limit.rlim_cur / 1024);
    }
  }
  return "";
}

}  // namespace

SharedLibrary::SharedLibrary(std::string title, const std::vector<std::string>& candidates,
                             std::string cure, const Objection& objection)
    : title_(std::move(title)), cure_(std::move(cure)) {
  std::string absence;
  // A file that exists but is unusable explains more than one that is absent.
  std::vector<std::string> reasons;
  for (const std::string& candidate : candidates) {
    std::string reason;
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      path_ = loaded_path(handle_, candidate);
      reason = objection ? objection(*this) : "";
      if (reason.empty()) {
        return;
      }
      reason = fmt::format("{} {}", path_, reason);
    } else if (reason = last_failure(); is_failure_to_map(reason)) {
      const std::string limit = memory_limit();
      cure_ = limit.empty() ? "free some memory, or move it off a file system that is noexec"
                            : "there is too little memory for it; raise " + limit;
      reasons = {reason};
      break;
    } else if (reason.starts_with(candidate + ": cannot open")) {
      absence = absence.empty() ? reason : absence;
      continue;
    }
    if (std::ranges::count(reasons, reason) == 0) {
      reasons.push_back(reason);
    }
  }
  throw Error(fmt::format("cannot load {} ({}); {}", title_,
                          reasons.empty() ? absence : fmt::to_string(fmt::join(reasons, "; ")),
                          cure_));
}

void* SharedLibrary::address_or_null(const std::string& name) const {
  return dlsym(handle_, name.c_str());
}

Symbol SharedLibrary::operator[](const std::string& name) const {
  void* found = address_or_null(name);
  if (found == nullptr) {
    throw Error(fmt::format("{} at {} lacks the function {}; {}", title_, path_, name, cure_));
  }
  return {found};
}

std::string after_raising_memory(const std::string& cure) {
  const std::string limit = memory_limit();
  return limit.empty()
             ? cure
             : fmt::format("a driver may not fit in memory, so raise {}, or else {}", limit, cure);
}

}  // namespace variate::runtime
