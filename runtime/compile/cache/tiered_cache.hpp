#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/compile/cache/disk_store.hpp"
#include "variate/runtime/compile/cache/settings.hpp"
#include "variate/runtime/support/hash.hpp"
#include "variate/runtime/support/recently_used.hpp"

namespace variate::runtime {

/// The tiers of the cache that are keyed by source: first memory, then the disk, then the compiler.
/// Bundles come before all of them; see bundle/in_use.hpp.
class TieredCache {
 public:
  using Compile = std::function<std::string()>;

  explicit TieredCache(CacheSettings settings);

  Binary get(const CompileRequest& request, const Compile& compile);
  /// Dumps and logs as `get` does, for a compiler that yields nothing to store.
  void compile_uncached(const CompileRequest& request, const std::function<void()>& compile) const;
  /// Prints a line under VARIATE_LOG.
  void log(const CompileRequest& request, std::string_view event) const;
  /// Whether VARIATE_DUMP names a folder. If not, `dump_file` does nothing.
  bool is_dumping() const { return !settings_.dump_folder.empty(); }
  void dump_file(const std::string& name, std::string_view text) const;

  CacheCounters counters() const;
  const CacheSettings& settings() const { return settings_; }
  CacheStats stats() const { return disk_.stats(); }
  CacheStats clear();

 private:
  Binary load_or_claim(const Digest& key);
  void release(const Digest& key, const Binary& binary);
  Binary load_or_compile(const CompileRequest& request, const Digest& key, const Compile& compile);
  void dump(const CompileRequest& request, const Digest& key) const;
  void use_disk(const std::function<void()>& action);
  void count(std::uint64_t CacheCounters::* counter);

  const CacheSettings settings_;
  DiskStore disk_;
  std::atomic_flag warned_;

  mutable std::mutex mutex_;  // Guards the members below, and is never held during a compile.
  RecentlyUsed<Digest, Binary> memory_;
  CacheCounters counters_;
  std::set<Digest> claimed_;  ///< Keys that some thread is loading or compiling.
  std::condition_variable released_;
};

/// The cache of this process, with the settings that the environment had at its first use.
TieredCache& shared_cache();

}  // namespace variate::runtime
