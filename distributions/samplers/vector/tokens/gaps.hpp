#pragma once

#include "variate/distributions/samplers/vector/tokens/logit_row.hpp"

namespace variate::sampling {

/// How far a logit lies below its row's greatest, as the bits of that float. They are ordered as
/// the distances are, so each filter keeps the entries up to some gap.
using Gap = Value<u32>;

/// That of `never`, which is above all others.
inline constexpr u32 endless_gap = 0x7f800000;

/// The gap for a distance of 0 or more, which may have overflowed.
Gap gap_for(Value<float> distance);

/// A row that a team goes through several times. Each member cuts its own quads into chunks and
/// remembers their greatest logits, so that later passes skip those that lie too low.
class GapRow {
 public:
  using Chunk = Value<u32>;

  /// Makes the first pass, and calls `also` for each chunk while that is in the cache.
  GapRow(const LogitRow& logits, const std::function<void(const GapRow&, Chunk)>& also);

  /// The row's greatest logit.
  Value<float> top() const { return top_; }
  Gap gap_of(Value<float> logit) const;
  /// That of the least logit that is not `never`.
  Gap widest_gap() const { return gap_of(bottom_); }
  /// Whether the entries between two gaps must all be equal, since their dtype is so coarse.
  Value<bool> holds_one_logit(Gap low, Gap high) const;

  /// Every member comes to every chunk, so the body may hold a barrier.
  void for_each_chunk(const std::function<void(Chunk)>& body) const;
  /// The least gap in this member's chunk.
  Gap least_gap(Chunk chunk) const;
  /// Visits this member's quads of a chunk, with their unchecked logits.
  void for_each_quad(Chunk chunk,
                     const std::function<void(Value<u32>, const Line<float>&)>& body) const;
  /// Visits the gap of each of this member's entries that lies between the two, both included.
  void for_each_gap(Gap low, Gap high, const std::function<void(Gap)>& body) const;

 private:
  static constexpr int quads_in_group = 4;
  /// Quads that are loaded together, which hides the memory's latency.
  using Group = Line<float>;

  void for_each_group(Chunk chunk, const std::function<void(const Group&)>& body) const;
  Value<u32> quad_at(Chunk chunk, Value<u32> step) const;
  Line<float> logits_at(Value<u32> quad) const;

  const LogitRow& logits_;
  /// How many quads a member has in a chunk, and how many chunks are in use.
  Value<u32> steps_;
  Value<u32> chunks_;
  /// The quad after the whole ones, padded with `never`.
  Line<float> last_;
  Shared<float> tops_;
  Value<float> top_;
  Value<float> bottom_;
};

}  // namespace variate::sampling
