#pragma once

#include <vector>

#include "variate/ir/core/type.hpp"

namespace variate {

/// Names one sequence of random words. Every bit of both numbers counts, and neighbouring keys are
/// as unrelated as any others.
struct Key {
  u64 seed = 0;
  u64 stream = 0;

  bool operator==(const Key&) const = default;
};

/// Derives an independent key for each `data`, such as a layer's number, a step or a request's id.
Key fold_in(Key key, u64 data);

/// Derives `count` independent keys, unrelated to `fold_in`'s. Key k is the same for any count.
std::vector<Key> split(Key key, u64 count);

/// Hands out the streams of one seed in turn. To save it, store `state()`.
class Generator {
 public:
  explicit Generator(u64 seed) : next_{seed, 0} {}
  explicit Generator(Key state) : next_(state) {}

  Key next() { return {next_.seed, next_.stream++}; }
  Key state() const { return next_; }

 private:
  Key next_;
};

}  // namespace variate
