#pragma once

#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/tiles/rows.hpp"

namespace variate::runtime {

/// Keys are sorted a byte at a time, by workgroups with an invocation for each value of a byte.
inline constexpr u32 radix = 256;

/// A u32 or a u64 that rises in the order of the sort. All NaNs are equal and above every number, and
/// the zeros are equal.
AnyValue sort_key(AnyValue key, bool is_descending);

/// The most elements that an invocation sorts.
int most_sort_turns(const Abilities& abilities);

/// Sorts a workgroup's tile in shared memory, stably, by one digit at a time. The elements themselves
/// stay where they are, and each position holds the slot that its element started in.
class TileSort {
 public:
  using Words = std::vector<Value<u32>>;

  explicit TileSort(int turns);

  /// The position that this invocation has in a turn.
  Value<u32> position(int turn) const;
  /// The slot of the element that is there now, and the digit by which it came.
  Value<u32> slot(int turn) const;
  Value<u32> digit(int turn) const;

  /// Takes the digit of each position's element. Returns where the digit `local_index()` now starts.
  Value<u32> pass(const Words& digits);
  /// Sorts by a whole key of that many bytes, which is given for each slot.
  void sort_by(const ir::Values& keys, int bytes);
  /// Takes values for each slot, and gives those of each position's element.
  std::vector<ir::Values> gather(const std::vector<ir::Values>& by_slot) const;

 private:
  Words rank_in_subgroup(const Words& digits, Value<u32> counters) const;
  void hold(const Words& by_slot) const;

  TileShape shape_;
  Shared<u32> words_;
  Shared<u32> order_;
  /// For each subgroup and each digit.
  Shared<u32> counts_;
  std::vector<Var<u32>> entries_;
};

}  // namespace variate::runtime
