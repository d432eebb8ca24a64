#pragma once

#include "variate/distributions/fill/walks/skeleton.hpp"

namespace variate::sampling {

/// How many lines each invocation makes. The tuning says, but an elastic kernel takes fewer where
/// that many would leave a GPU idle.
class Turns {
 public:
  /// For the host.
  struct Rule {
    u64 turns(const Launch& at) const;
    /// The values of one workgroup.
    u64 tile(const Launch& at) const {
      return turns(at) * tuning.line_size * tuning.workgroup_size;
    }

    Tuning tuning;
    bool is_elastic;
  };

  /// Declares a parameter if the kernel is elastic. The count is then a power of two.
  explicit Turns(const Skeleton& skeleton);

  const Rule& rule() const { return rule_; }
  Value<u32> count() const { return count_; }
  int most() const { return rule_.tuning.values_per_thread / rule_.tuning.line_size; }
  Value<u64> lines_in_tile() const { return cast<u64>(count_) * rule_.tuning.workgroup_size; }
  Value<u64> tile() const { return lines_in_tile() * rule_.tuning.line_size; }
  Value<u64> remainder_by_tile(Value<u64> x) const {
    return rule_.is_elastic ? x & (tile() - 1) : x % tile();
  }

  /// Runs `body` for `count` turns from 0, unrolled as the tuning says. In an elastic kernel the
  /// count must be a multiple of that, and a break may leave only the unrolled turns.
  void for_each(Value<u32> count, const std::function<void(Value<u32>)>& body) const;

  /// The callbacks of `retry_late`. An element is its place in a line.
  struct LateRetries {
    /// Makes the first attempts at a line, and returns a bit for each element that is rejected.
    std::function<Value<u32>(Value<u32> turn)> attempt;
    std::function<Attempt(Value<u32> turn, Value<u32> element, Value<u32> count)> retry;
    std::function<void(Value<u32> turn, Value<u32> element, AnyValue value, Value<bool> is_last)>
        keep;
    /// Runs after each group, with its first turn, its number of turns, and whether it gave up.
    std::function<void(Value<u32>, Value<u32>, Value<bool>)> finish = {};
  };

  /// Goes through the turns in groups of `at_once`, which have at most 64 values. Each group has
  /// one retry loop, in which lanes wait far less for each other than in one for each line.
  void retry_late(int at_once, const LateRetries& retries) const;

 private:
  Rule rule_;
  Value<u32> count_;
};

}  // namespace variate::sampling
