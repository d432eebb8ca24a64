#pragma once

#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/tiles/rows.hpp"

namespace variate::runtime {

/// Keys are sorted a byte at a time, by workgroups with an invocation for each value of a byte.
inline constexpr u32 radix = 256;

/// A u32 or a u64 that rises in the order of the sort. All NaNs are equal and above every number,
/// and the zeros are equal.
AnyValue sort_key(AnyValue key, bool is_descending);

/// A key that no other of its dtype comes after.
AnyValue last_key(DType dtype, bool is_descending);

/// The most elements that an invocation sorts.
int most_sort_turns(const Abilities& abilities);

/// Sorts a workgroup's tile in shared memory, stably, by one digit at a time. Every vector here has
/// an item for each turn of the invocation.
class TileSort {
 public:
  using Words = std::vector<Value<u32>>;

  struct Ranking {
    /// The position that each element has once they are sorted.
    Words ranks;
    /// The position at which the digit `local_index()` then starts.
    Value<u32> start;
  };

  explicit TileSort(int turns);

  /// The position that this invocation has in a turn.
  Value<u32> position(int turn) const;

  Ranking rank(const Words& digits) const;
  /// Moves each element to its rank.
  std::vector<ir::Values> scatter(const std::vector<ir::Values>& elements,
                                  const Words& ranks) const;

  /// Sorts by keys of that many bytes, and then by the number of each `run` positions. Nothing
  /// moves: it returns the position from which each element comes.
  Words order(const ir::Values& keys, int bytes, u32 run) const;
  /// Fetches the elements from those positions.
  std::vector<ir::Values> gather(const std::vector<ir::Values>& elements,
                                 const Words& sources) const;

 private:
  Words positions() const;
  Words rank_in_subgroup(const Words& digits, Value<u32> counters) const;
  std::vector<ir::Values> exchange(const std::vector<ir::Values>& elements, const Words& to,
                                   const Words& from) const;

  TileShape shape_;
  /// Words take turns in the two, so that each needs only one barrier.
  std::array<Shared<u32>, 2> words_;
  /// For each subgroup and each digit.
  Shared<u32> counts_;
};

}  // namespace variate::runtime
