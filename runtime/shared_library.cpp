#include "variate/runtime/shared_library.hpp"

#include <utility>

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include "variate/ir/error.hpp"

namespace variate::runtime {
namespace {

std::string loaded_path(void* handle, const std::string& candidate) {
  link_map* map = nullptr;
  const bool known = dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0;
  return known ? map->l_name : candidate;
}

}  // namespace

SharedLibrary::SharedLibrary(std::string title, const std::vector<std::string>& candidates,
                             std::string cure)
    : title_(std::move(title)), cure_(std::move(cure)) {
  std::string reason = "there is no file to try";
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      path_ = loaded_path(handle_, candidate);
      return;
    }
    // A file that is there but broken says more than one that is absent.
    const std::string failure = dlerror();
    const bool absent = failure.starts_with(candidate + ": cannot open");
    if (&candidate == &candidates.front() || !absent) {
      reason = failure;
    }
  }
  throw Error(fmt::format("cannot load {} ({}); {}", title_, reason, cure_));
}

bool SharedLibrary::is_loaded(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL | RTLD_NOLOAD);
  return handle != nullptr && dlclose(handle) == 0;
}

void* SharedLibrary::address_or_null(const char* name) const {
  return dlsym(handle_, name);
}

void* SharedLibrary::address(const char* name) const {
  void* found = address_or_null(name);
  if (found == nullptr) {
    throw Error(fmt::format("{} at {} lacks the function {}; {}", title_, path_, name, cure_));
  }
  return found;
}

}  // namespace variate::runtime
