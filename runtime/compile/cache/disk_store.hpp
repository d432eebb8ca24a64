#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::runtime {

class PrivateFolder;

/// Binaries on disk, one file each, up to a total size. Any number of threads and processes may
/// share the folder without a lock. Each function throws an Error if the folder is unusable.
class DiskStore {
 public:
  DiskStore(std::string folder, std::uint64_t max_bytes);

  /// Null if the entry is absent or damaged.
  Binary load(const Digest& key) const;

  /// Adds or replaces an entry, and evicts the least recently used if there are then too many.
  void store(const Digest& key, std::string_view binary);

  CacheStats stats() const;
  CacheStats clear() const;

 private:
  void evict(const PrivateFolder& folder);

  std::string folder_;
  std::uint64_t max_bytes_;
  /// How much may be written before the folder must be measured again.
  std::atomic<std::int64_t> headroom_ = 0;
};

}  // namespace variate::runtime
