#include "variate/runtime/compile/hip/rocm.hpp"

#include <fmt/core.h>

namespace variate::runtime::hip {
namespace {

std::vector<std::string> candidates(std::string_view stem, const char* variable_name) {
  if (const std::string chosen = variable(variable_name); !chosen.empty()) {
    return {chosen};
  }
  // Only a wheel's copy is known by the plain name. On the loader's path that may be ROCm 5's.
  const std::string plain = fmt::format("lib{}.so", stem);
  const std::vector names = {plain + ".6", plain + ".7"};
  // A second copy of the runtime would know nothing of the host's streams and memory.
  for (const std::string& name : {names[0], names[1], plain}) {
    if (SharedLibrary::is_loaded(name)) {
      return {name};
    }
  }
  return files_in(rocm_folders(), names);
}

}  // namespace

Folders rocm_folders() {
  Folders folders = environment_folders();
  folders.insert(folders.begin(), {"", "/opt/rocm/lib"});
  if (const std::filesystem::path root = variable("ROCM_PATH"); !root.empty()) {
    folders.insert(folders.begin(), root / "lib");
  }
  return folders;
}

SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure) {
  return {std::move(title), candidates(stem, variable), std::move(cure)};
}

}  // namespace variate::runtime::hip
