#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "variate/ir/core/type.hpp"

namespace variate {

/// Keeps the items that were used last. It may be called from many threads.
template <class Name, class Item>
class RecentlyUsed {
 public:
  explicit RecentlyUsed(std::size_t capacity) : capacity_(capacity) {}

  std::optional<Item> find(const Name& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      return std::nullopt;
    }
    found->second.last_use = ++clock_;
    return found->second.item;
  }

  /// Returns the item of another thread that came first, so that both share one.
  Item add(const Name& name, Item item) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= capacity_) {
      const auto last_use = [](const auto& pair) { return pair.second.last_use; };
      entries_.erase(std::ranges::min_element(entries_, {}, last_use));
    }
    return entries_.try_emplace(name, Entry{std::move(item), ++clock_}).first->second.item;
  }

 private:
  struct Entry {
    Item item;
    u64 last_use;
  };

  std::size_t capacity_;
  std::mutex mutex_;
  std::map<Name, Entry> entries_;
  u64 clock_ = 0;
};

}  // namespace variate
