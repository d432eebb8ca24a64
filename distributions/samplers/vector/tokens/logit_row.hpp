#pragma once

#include "variate/distributions/model/row.hpp"
#include "variate/ir/front/var.hpp"

namespace variate::sampling {

inline constexpr float never = -std::numeric_limits<float>::infinity();

/// An integer that is ordered as the floats are, and the way back.
Value<u32> order_of(Value<float> x);
Value<float> float_of(Value<u32> order);

/// One row of the logits that are a distribution's first parameter, in quads of four entries. An
/// entry that the mask forbids is `never`.
class LogitRow {
 public:
  LogitRow(const Row& row, const Param& logits, const Param& allowed)
      : row_(row), logits_(logits), allowed_(allowed) {}

  const Row& row() const { return row_; }
  Value<u32> quads() const { return (row_.size() + 3) / 4; }
  /// Those that do not reach past the row's end.
  Value<u32> whole_quads() const { return row_.size() / 4; }

  /// Reports a NaN, even a forbidden one. Past the row's end it repeats the last entry.
  Line<float> checked(Value<u32> quad) const;
  /// A quicker read, which reports nothing and flushes no subnormal. A NaN stays one, even if it is
  /// forbidden. Past the whole quads it repeats the last of them.
  Line<float> peek(Value<u32> quad) const;

 private:
  Line<float> masked(const Line<float>& logits, Value<u32> quad) const;

  const Row& row_;
  const Param& logits_;
  const Param& allowed_;
};

}  // namespace variate::sampling
