#pragma once

#include "variate/ir/front/buffer_parameter.hpp"

namespace variate {

/// How an entry is picked by its weight. The two give different values.
enum class DiscreteMethod : u8 {
  /// Walker's alias method: one load, whatever the size.
  alias,
  /// A binary search of the CDF. It is monotonic in the word, which quasi-random engines need.
  cdf,
};

/// Picks entries by weight inside a kernel, from a buffer that `Weights::table` made for the same
/// method. It uses only integers, so every device picks the same.
class DiscreteTable {
 public:
  DiscreteTable(const In<u64>& table, DiscreteMethod method) : table_(table), method_(method) {}

  DiscreteMethod method() const { return method_; }
  Value<u32> size() const;

  /// The index of the entry that a random word picks.
  Value<u32> pick(Value<u64> word) const;
  /// The same from 32 bits, so probabilities are right to within 2^-32.
  Value<u32> pick(Value<u32> word) const;

  /// Internal.
  struct Pick {
    Value<u32> entry;
    /// Whether every word with the same high half gives this entry.
    Value<bool> is_settled;
  };

  /// Internal: picks by the halves of a 64-bit word. The high half alone nearly always decides.
  Pick from_halves(Value<u32> high, Value<u32> low) const;

  template <class Word>
  Line<u32> pick(const Line<Word>& words) const {
    return Line<u32>::generate(words.size(), [&](int k) { return pick(words[k]); });
  }

 private:
  Pick by_alias(Value<u32> high, Value<u32> low) const;
  Pick by_search(Value<u32> high, Value<u32> low) const;

  In<u64> table_;
  DiscreteMethod method_;
};

}  // namespace variate
