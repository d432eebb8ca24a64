#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace variate::runtime {

/// Whether an environment variable is set, and not to 0.
bool is_on(const char* name);

struct CacheSettings {
  std::string folder;  ///< Empty if there is none to be had.
  std::uint64_t max_disk_bytes = std::uint64_t{512} << 20;
  std::uint64_t max_memory_bytes = std::uint64_t{64} << 20;
  bool may_compile = true;
  bool log = false;
  std::string dump_folder;  ///< Where to write each source. Empty for nowhere.

  /// Receives each line of the log, and the one warning that the disk cannot be used.
  std::function<void(const std::string&)> report = print_to_stderr;

  /// Reads the VARIATE_* variables. Throws an InputError if one is malformed.
  static CacheSettings from_environment();

  static void print_to_stderr(const std::string& line);
};

}  // namespace variate::runtime
