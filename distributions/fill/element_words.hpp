#pragma once

#include <vector>

#include "variate/distributions/engines/engine.hpp"

namespace variate::sampling {

// Which random words belong to which element. With the samplers, this fixes every value.

/// The elements from `index * size` on.
struct LinePlace {
  Value<u64> index;
  int size = 1;
  /// The first element of an aligned tile of at most 2^26, a power of two, that holds the line.
  /// Knowing one lets the work on the counter's upper half be done once for the tile.
  std::optional<Value<u64>> tile = std::nullopt;
};

/// The own words of each element of a line. Element i owns the bits from i * own_bits on of the
/// engine's sequence.
std::vector<std::vector<Value<u32>>> own_words(const Engine& engine, const KeyArg& key,
                                               const LinePlace& line, int own_bits);

/// Words for retries and extra bits, from Philox under a key that is derived from the element's.
/// The counter holds the element's index, the attempt and the block, so no two elements share one.
class SideSequence {
 public:
  explicit SideSequence(const KeyArg& key);

  Value<u32> word(Value<u64> index, Value<u32> attempt, int number) const;

 private:
  Line<u32> key_;
  Line<u32> origin_;
};

}  // namespace variate::sampling
