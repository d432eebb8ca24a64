#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace variate::runtime {

/// All that decides what a compiler produces. Every field but `name` is part of the cache key.
struct CompileRequest {
  std::string_view name;  ///< The kernel's name, for the log and for dumped sources.
  std::string_view source;
  std::string compiler;  ///< Its name and version: "NVRTC 13.0".
  std::vector<std::string> options;
  std::string architecture;            ///< "sm_90", or a CPU's name and features.
  std::string_view extension = "txt";  ///< Of a dumped source: "cu", "ll".
};

/// A compiler's output: a cubin, an object file.
using Binary = std::shared_ptr<const std::string>;

/// The binary for `request`: from memory, else from disk, else from `compile`, whose errors pass
/// through. Safe on any thread; threads that ask for the same binary share one compile.
Binary compile_cached(const CompileRequest& request, const std::function<std::string()>& compile);

/// How the requests so far were served.
struct CacheCounters {
  std::uint64_t compiles = 0;
  std::uint64_t memory_hits = 0;
  std::uint64_t disk_hits = 0;
};

struct CacheStats {
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  std::uint64_t max_bytes = 0;
};

/// The counters of this process.
CacheCounters cache_counters();

/// The folder of the disk cache. Empty if the environment names none.
std::string cache_path();

/// What the disk cache holds.
CacheStats cache_stats();

/// Empties the cache and returns what was removed from disk. Other files in its folder stay.
CacheStats clear_cache();

}  // namespace variate::runtime
