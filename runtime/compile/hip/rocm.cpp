#include "variate/runtime/compile/hip/rocm.hpp"

#include <utility>

#include <fmt/core.h>

namespace variate::runtime::hip {

Folders rocm_folders() {
  Folders folders = usual_folders();
  folders.insert(folders.begin() + 1, "/opt/rocm/lib");
  if (const std::filesystem::path root = variable("ROCM_PATH"); !root.empty()) {
    folders.insert(folders.begin(), root / "lib");
  }
  return folders;
}

SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure) {
  // Only a wheel's copy is known by the plain name. On the loader's path that may be ROCm 5's.
  const std::string plain = fmt::format("lib{}.so", stem);
  const std::vector names = {plain + ".6", plain + ".7"};
  // A second copy of the runtime would know nothing of the host's streams and memory.
  const std::vector<std::string> loaded = already_loaded({names[0], names[1], plain});
  return {std::move(title),
          chosen_or(variable, loaded.empty() ? files_in(rocm_folders(), names) : loaded),
          std::move(cure)};
}

}  // namespace variate::runtime::hip
