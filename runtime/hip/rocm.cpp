#include "variate/runtime/hip/rocm.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/core.h>

namespace variate::runtime::hip {
namespace {

std::vector<std::string> candidates(std::string_view stem, const char* variable) {
  if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen != '\0') {
    return {chosen};
  }
  const std::array names = {fmt::format("lib{}.so.6", stem), fmt::format("lib{}.so.7", stem)};
  // A second copy of the runtime would know nothing of the host's streams and memory.
  if (const auto* loaded = std::ranges::find_if(names, SharedLibrary::is_loaded);
      loaded != names.end()) {
    return {*loaded};
  }
  std::vector<std::string> folders = {"", "/opt/rocm/lib/"};
  if (const char* root = std::getenv("ROCM_PATH"); root != nullptr && *root != '\0') {
    folders.insert(folders.begin(), fmt::format("{}/lib/", root));
  }
  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    for (const std::string& name : names) {
      files.push_back(folder + name);
    }
  }
  return files;
}

}  // namespace

SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure) {
  return {std::move(title), candidates(stem, variable), std::move(cure)};
}

}  // namespace variate::runtime::hip
