#include "variate/runtime/backends/webgpu/api.hpp"

#include <sstream>

#include <fmt/core.h>

#include "variate/runtime/support/library_search.hpp"

namespace variate::runtime::webgpu {
namespace {

constexpr u32 major_version = 27;
constexpr std::string_view cure =
    "install version 27, as conda-forge's wgpu-native=27.0.4.0, or set VARIATE_WGPU to its path";

SharedLibrary find_library() {
  // The structures change between versions. A build that was not told its version says 0, and only
  // the user can know what it is.
  const auto wrong_version = [](const SharedLibrary& library) -> std::string {
    const u32 found = library.get<u32()>("wgpuGetVersion")() >> 24;
    if (found == 0) {
      return variable("VARIATE_WGPU").empty() ? "does not tell its version" : "";
    }
    return found == major_version ? "" : fmt::format("is version {}", found);
  };
  return {"wgpu-native",
          chosen_or("VARIATE_WGPU", files_in(usual_folders(), {"libwgpu_native.so"})),
          std::string(cure), wrong_version};
}

}  // namespace

const Api& api() {
  static const auto& loaded = *new Api{find_library()};  // Static destructors may still call it.
  return loaded;
}

std::string to_line(StringView text) {
  std::istringstream words(text.data == nullptr ? "" : std::string(text.data, text.length));
  std::string line;
  for (std::string word; words >> word;) {
    line += line.empty() ? word : " " + word;
  }
  return line;
}

}  // namespace variate::runtime::webgpu
