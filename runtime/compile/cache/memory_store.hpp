#pragma once

#include <cstdint>
#include <list>
#include <map>

#include "variate/runtime/compile/cache/cache.hpp"
#include "variate/runtime/support/hash.hpp"

namespace variate::runtime {

/// The most recently used binaries, up to a total size. Not thread safe.
class MemoryStore {
 public:
  explicit MemoryStore(std::uint64_t max_bytes) : max_bytes_(max_bytes) {}

  /// Null if absent.
  Binary load(const Digest& key);

  /// `key` must be absent.
  void store(const Digest& key, Binary binary);

  void clear();

 private:
  struct Entry {
    Digest key;
    Binary binary;
  };

  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
  std::list<Entry> newest_first_;
  std::map<Digest, std::list<Entry>::iterator> by_key_;
};

}  // namespace variate::runtime
