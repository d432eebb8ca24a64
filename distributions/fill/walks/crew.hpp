#pragma once

#include "variate/distributions/fill/plan/plan.hpp"
#include "variate/ir/front/front.hpp"

namespace variate::sampling {

/// Several workgroups that make one sample together. They meet on a board in memory, whose cells
/// each hold a word and the number of the meeting, so it needs no fence.
class Crew {
 public:
  /// The board, which must be the plan's first scratch buffer.
  static ScratchBuffer board(int multiprocessors);

  /// Declares its parameters, and joins a crew. Places are handed out in order, so at most one crew
  /// waits for workgroups that have not started.
  Crew(ArgumentList& arguments, int multiprocessors);

  Value<u32> sample() const { return sample_; }
  Value<u32> size() const { return size_; }
  /// This workgroup's number in the crew.
  Value<u32> part() const { return part_; }

  /// Combines values that are each the same throughout a workgroup.
  ir::Values reduce(const ir::Values& values, const ir::Combine& combine) const;
  /// Adds the numbers of the invocations that have the same `local_index`. The sum must be below
  /// 2^56.
  Value<u64> sum_each(Value<u64> number) const;
  /// The last workgroup to call this leaves the crew's cells as zeros.
  void disband() const;

 private:
  /// Adds 1 to a counter, and gives the whole workgroup its old value. It wraps to 0 at `end`.
  Value<u32> count_in(Value<u64> counter, Value<u32> end) const;
  /// The crew's counter, after which its cells follow.
  Value<u64> counter() const;

  InOut<u64> cells_;
  Value<u32> size_;
  Value<u32> sample_;
  Value<u32> part_;
  mutable Var<u32> meetings_{0, "meetings"};
  mutable Var<u32> sums_{0, "sums"};
  /// What this invocation's two cells for sums hold, with the one for the next sum first.
  mutable Var<u64> next_cell_{0, "next_cell"};
  mutable Var<u64> other_cell_{0, "other_cell"};
};

}  // namespace variate::sampling
