#include "variate/distributions/model/stages.hpp"

#include <vector>

#include "variate/ir/front/front.hpp"

namespace variate::sampling {

void repeat(Value<u32> begin, Value<u32> end, const std::function<void(Value<u32>)>& body) {
  const auto first = begin.comptime();
  const auto last = end.comptime();
  if (!first || !last) {
    for_<u32>(begin, end, body);
    return;
  }
  for (u32 k = *first; k < *last; ++k) {
    body(k);
  }
}

Table remembered(Value<u32> count, const Table& make) {
  if (!count.comptime()) {
    return make;
  }
  std::vector<AnyValue> items;
  repeat(0, count, [&](Value<u32> k) { items.push_back(make(k)); });
  return [items](Value<u32> k) { return items.at(k.comptime().value_or(items.size())); };
}

Table Stages::keep(const Row& row, const Count& count, int /*width*/, const Table& make) {
  return remembered(count.in_kernel(row.size()), make);
}

void Stages::finish(const Row& row, const Count& count,
                    const std::function<void(Value<u32>)>& body) {
  repeat(0, count.in_kernel(row.size()), body);
}

}  // namespace variate::sampling
