#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include "variate/runtime/compile/cache/tiered_cache.hpp"

namespace variate::runtime {

/// A scratch folder, and a stand-in compiler whose right output is known.
struct CacheFixture {
  CacheFixture() {
    std::string pattern = std::filesystem::temp_directory_path() / "variate-cache-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    root = pattern;
    settings.folder = root / "cache";
    settings.report = [this](const std::string& line) { reports.push_back(line); };
  }
  CacheFixture(const CacheFixture&) = delete;
  CacheFixture& operator=(const CacheFixture&) = delete;
  ~CacheFixture() {
    std::error_code ignored;
    std::filesystem::remove_all(root, ignored);
  }

  static CompileRequest request(std::string_view source) {
    return {.name = "kernel", .source = source, .compiler = "cc 1", .architecture = "chip"};
  }

  /// Ten kilobytes and a little more, with the bytes that would upset a reader of text.
  static std::string binary_of(std::string_view source) {
    return std::string(source) + '\n' + std::string(10'000, '\0') + std::string(source);
  }

  static bool gives_right_binary(TieredCache& cache, std::string_view source) {
    return *cache.get(request(source), [&] { return binary_of(source); }) == binary_of(source);
  }

  /// Asks for `source` as a new process would, and says whether it was compiled.
  bool fresh_run_compiles(std::string_view source) const {
    TieredCache cache(settings);
    CHECK(gives_right_binary(cache, source));
    return cache.counters().compiles == 1;
  }

  static std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder) {
    return {std::filesystem::directory_iterator(folder), {}};
  }

  std::filesystem::path only_entry() const {
    const std::vector<std::filesystem::path> files = files_in(settings.folder);
    REQUIRE(files.size() == 1);
    return files.front();
  }

  static std::string read(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
  }

  static void write(const std::filesystem::path& path, std::string_view bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  }

  std::filesystem::path root;
  CacheSettings settings;
  std::vector<std::string> reports;
};

}  // namespace variate::runtime
