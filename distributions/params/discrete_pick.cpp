#include "variate/distributions/params/discrete_pick.hpp"

#include "variate/distributions/keys/words.hpp"
#include "variate/ir/front/front.hpp"

namespace variate {

Value<u32> DiscreteTable::pick(Value<u64> word) const {
  return from_halves(high_half(word), low_half(word)).entry;
}

Value<u32> DiscreteTable::pick(Value<u32> word) const {
  return from_halves(word, 0).entry;
}

DiscreteTable::Pick DiscreteTable::from_halves(Value<u32> high, Value<u32> low) const {
  return method_ == DiscreteMethod::alias ? by_alias(high, low) : by_search(high, low);
}

/// The word times the size gives a column (the high part) and a height (the low part). A row of the
/// table holds the height below which the column itself is picked, and the alias for the rest.
DiscreteTable::Pick DiscreteTable::by_alias(Value<u32> high, Value<u32> low) const {
  const Value<u32> rough = high * size();
  const Value<u32> height = (rough + mul_hi(low, size())).named("height");
  const Value<u32> carry = low.comptime() == 0U ? 0 : cast<u32>(height < rough);
  const Value<u32> column = (mul_hi(high, size()) + carry).named("column");
  const Value<u64> row = table_[column].named("row");
  // A low half adds less than the size to the height. A bound already passed wraps to a large room.
  const Value<u32> room = min(low_half(row) - height - 1, ~height);
  return {select(height < low_half(row), column, high_half(row)), room >= size()};
}

/// Finds the first running sum that is above half the word, in as many steps on every invocation.
DiscreteTable::Pick DiscreteTable::by_search(Value<u32> high, Value<u32> low) const {
  const Value<u64> target = (join_halves(low, high) >> 1).named("target");
  Var<u32> first(0, "first");
  Var<u32> count(size(), "count");
  loop([&] {
    break_if(count <= 1);
    const Value<u32> half = (count / 2).named("half");
    first = select(table_[first + half - 1] <= target, first + half, first);
    count -= half;
  });
  const Value<u32> entry = first;
  return {entry, table_[entry] > (target | 0x7fffffff)};
}

Value<u32> DiscreteTable::size() const {
  return cast<u32>(table_.size()).named("entries");
}

}  // namespace variate
