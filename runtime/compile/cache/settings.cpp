#include "variate/runtime/compile/cache/settings.hpp"

#include <charconv>
#include <cstdio>
#include <filesystem>

#include <fmt/core.h>

#include "variate/ir/support/error.hpp"
#include "variate/runtime/support/library_search.hpp"

namespace variate::runtime {
namespace {

/// Keeps a relative path from moving when the program changes its working folder.
std::string pinned(const std::string& path) {
  std::error_code error;
  const std::filesystem::path absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute.string();
}

std::string cache_folder() {
  if (const std::string chosen = variable("VARIATE_CACHE_DIR"); !chosen.empty()) {
    return pinned(chosen);
  }
  // The XDG specification says to ignore a relative path.
  if (const std::string base = variable("XDG_CACHE_HOME"); base.starts_with('/')) {
    return base + "/variate";
  }
  // A home that does not exist is not ours to make.
  const std::string home = variable("HOME");
  std::error_code ignored;
  return std::filesystem::is_directory(home, ignored) ? pinned(home) + "/.cache/variate" : "";
}

std::uint64_t parse_megabytes(const std::string& text) {
  std::uint32_t megabytes = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, megabytes);
  if (error != std::errc() || stop != end) {
    throw InputError(
        "VARIATE_CACHE_MAX_MB must be a whole number of megabytes below 2^32, such as 512");
  }
  return std::uint64_t{megabytes} << 20;
}

}  // namespace

bool is_on(const char* name) {
  const std::string value = variable(name);
  return !value.empty() && value != "0";
}

CacheSettings CacheSettings::from_environment() {
  CacheSettings settings;
  settings.folder = cache_folder();
  if (const std::string limit = variable("VARIATE_CACHE_MAX_MB"); !limit.empty()) {
    settings.max_disk_bytes = parse_megabytes(limit);
  }
  settings.may_compile = !is_on("VARIATE_NO_COMPILE");
  settings.log = is_on("VARIATE_LOG");
  if (const std::string folder = variable("VARIATE_DUMP"); !folder.empty()) {
    settings.dump_folder = pinned(folder);
  }
  return settings;
}

void CacheSettings::print_to_stderr(const std::string& line) {
  std::fputs(fmt::format("variate: {}\n", line).c_str(), stderr);
}

}  // namespace variate::runtime
