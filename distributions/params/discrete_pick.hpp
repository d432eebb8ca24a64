#pragma once

#include "variate/ir/front/buffer_parameter.hpp"

namespace variate {

enum class DiscreteMethod : u8 {
  /// Walker's: one load, whatever the size.
  alias,
  /// A binary search. Its pick rises with the word, which quasi-random engines need.
  cdf,
};

/// A table of Weights inside a kernel, made for the same method. A pick is an entry's number.
/// Everything is in integers, so every device picks the same.
class DiscreteTable {
 public:
  DiscreteTable(const In<u64>& table, DiscreteMethod method) : table_(table), method_(method) {}

  DiscreteMethod method() const { return method_; }
  Value<u32> size() const;

  Value<u32> pick(Value<u64> word) const;
  /// As from a 64-bit word with this one at its top, so shares are right to within 2^-32.
  Value<u32> pick(Value<u32> word) const;

  struct Pick {
    Value<u32> entry;
    /// Whether every word with the same high half gives it.
    Value<bool> is_settled;
  };

  /// As from a 64-bit word of these two halves. A low half of 0 nearly always settles it.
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
