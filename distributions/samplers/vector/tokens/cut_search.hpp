#pragma once

#include "variate/distributions/samplers/vector/tokens/gaps.hpp"

namespace variate::sampling {

/// Finds the least gap up to which the entries weigh as much as is wanted. Each step sums the
/// weights in a histogram, with a bin for each invocation of a workgroup, and goes on in one bin.
/// The sums are of integers, so the result does not depend on the team.
class CutSearch {
 public:
  using Add = std::function<void(Gap, Value<u32> weight)>;
  /// Passes each of this member's entries between `low` and `high` to `add`.
  using Entries = std::function<void(Gap low, Gap high, const Add& add)>;
  /// How much weight is wanted, given the total.
  using Wanted = std::function<Value<u64>(Value<u64>)>;

  /// Searches the gaps up to `reach`, which is also the answer if they weigh too little.
  CutSearch(const Row& row, Gap reach);

  /// The cut lies between these two.
  Gap low() const { return low_; }
  Gap high() const { return high_; }
  Value<bool> is_open() const { return low_ < high_; }

  /// Takes one step. The whole team must call it.
  void narrow(const Entries& entries, const Wanted& wanted);
  /// Starts again, below the present `high`.
  void restart();
  /// Ends the search at `high`, if the condition holds.
  void close_if(Value<bool> condition) { low_ = select(condition, high_, low_); }

 private:
  /// The team's weight in this invocation's bin.
  Value<u64> weigh(const Entries& entries, Gap base, Value<u32> shift) const;

  const Row& row_;
  /// The low words of the bins, and then the high ones.
  Shared<u32> bins_;
  Var<u32> low_{0, "low"};
  Var<u32> high_;
  /// The weight that is still wanted from `low` on. It is 0 before the first step.
  Var<u64> missing_{0, "missing"};
};

}  // namespace variate::sampling
