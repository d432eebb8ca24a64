#include "tests/runtime/algorithms/arrays.hpp"

#include <cmath>
#include <numeric>

namespace variate::test {

Placing Placing::contiguous(const Shape& shape) {
  return {shape, row_major(shape), 0, element_count(shape)};
}

Placing Placing::random(Dice& dice, const Shape& shape) {
  Placing placing = contiguous(shape);
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (order.size() > 1 && dice.one_in(2)) {
    std::swap(order[0], order[dice.below(order.size())]);
  }
  placing.origin = dice.one_in(4) ? dice.below(5) : 0;
  u64 step = dice.one_in(8) ? 2 : 1;
  placing.size = placing.origin + 3;
  for (const std::size_t axis : order) {
    const u64 reach = (shape[axis] - 1) * step;
    const bool is_reversed = dice.one_in(8);
    placing.strides[axis] = static_cast<i64>(is_reversed ? -step : step);
    placing.origin += is_reversed ? reach : 0;
    placing.size += reach;
    step *= shape[axis] + (dice.one_in(4) ? dice.below(5) : 0);
  }
  return placing;
}

std::vector<u64> Placing::offsets(const Shape& whole) const {
  std::vector<u64> all(element_count(whole), origin);
  for (u64 index = 0; index < all.size(); ++index) {
    u64 rest = index;
    for (std::size_t back = 1; back <= shape.size(); ++back) {
      const u64 length = whole[whole.size() - back];
      const std::size_t axis = shape.size() - back;
      all[index] += shape[axis] == 1 ? 0 : rest % length * strides[axis];
      rest /= length;
    }
  }
  return all;
}

std::vector<float> rough_floats(Dice& dice, u64 count) {
  std::vector<float> values(count);
  for (float& value : values) {
    const auto digits = static_cast<float>(dice.between(-(1 << 23), 1 << 23));
    value = std::ldexp(digits, dice.between(-28, -20));
  }
  return values;
}

void check_refused(std::string_view words, const std::function<void()>& call) {
  CHECK_THROWS_WITH_AS(call(), doctest::Contains(std::string(words).c_str()), Error);
}

}  // namespace variate::test
