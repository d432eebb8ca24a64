#include "variate/runtime/hip/rocm.hpp"

#include <cstdlib>

#include <fmt/core.h>

namespace variate::runtime::hip {
namespace {

std::vector<std::string> candidates(std::string_view stem, const char* variable) {
  if (const char* chosen = std::getenv(variable); chosen != nullptr && *chosen != '\0') {
    return {chosen};
  }
  std::vector<std::string> folders = {"", "/opt/rocm/lib/"};
  if (const char* root = std::getenv("ROCM_PATH"); root != nullptr && *root != '\0') {
    folders.insert(folders.begin(), fmt::format("{}/lib/", root));
  }
  std::vector<std::string> files;
  for (const std::string& folder : folders) {
    files.push_back(fmt::format("{}lib{}.so.6", folder, stem));
    files.push_back(fmt::format("{}lib{}.so.7", folder, stem));
  }
  return files;
}

}  // namespace

SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure) {
  return {std::move(title), candidates(stem, variable), std::move(cure)};
}

}  // namespace variate::runtime::hip
