#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "variate/ir/core/type.hpp"

namespace variate {

/// A thread-safe cache that evicts the least recently used items.
template <class Name, class Item>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(u64 capacity) : capacity_(capacity) {}

  std::optional<Item> find(const Name& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      return std::nullopt;
    }
    found->second.last_use = ++clock_;
    return found->second.item;
  }

  /// Adds an item that takes `cost` of the capacity. If another thread added that name first, its
  /// item is returned, so that both share one.
  Item add(const Name& name, Item item, u64 cost = 1) {
    const std::scoped_lock lock(mutex_);
    const auto [added, is_new] = entries_.try_emplace(name, Entry{std::move(item), cost, ++clock_});
    Item shared = added->second.item;
    for (used_ += is_new ? cost : 0; used_ > capacity_;) {
      const auto last_use = [](const auto& pair) { return pair.second.last_use; };
      const auto oldest = std::ranges::min_element(entries_, {}, last_use);
      used_ -= oldest->second.cost;
      entries_.erase(oldest);
    }
    return shared;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
    used_ = 0;
  }

 private:
  struct Entry {
    Item item;
    u64 cost;
    u64 last_use;
  };

  u64 capacity_;
  u64 used_ = 0;
  std::mutex mutex_;
  std::map<Name, Entry> entries_;
  u64 clock_ = 0;
};

}  // namespace variate
