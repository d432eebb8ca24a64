#include "variate/runtime/compile/cache/memory_store.hpp"

#include <utility>

namespace variate::runtime {

Binary MemoryStore::load(const Digest& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) {
    return nullptr;
  }
  newest_first_.splice(newest_first_.begin(), newest_first_, found->second);
  return found->second->binary;
}

void MemoryStore::store(const Digest& key, Binary binary) {
  bytes_ += binary->size();
  newest_first_.push_front({key, std::move(binary)});
  by_key_.emplace(key, newest_first_.begin());
  while (bytes_ > max_bytes_) {
    const Entry& oldest = newest_first_.back();
    bytes_ -= oldest.binary->size();
    by_key_.erase(oldest.key);
    newest_first_.pop_back();
  }
}

void MemoryStore::clear() {
  by_key_.clear();
  newest_first_.clear();
  bytes_ = 0;
}

}  // namespace variate::runtime
