#include "variate/ir/core/shape.hpp"

#include <fmt/format.h>

#include "variate/ir/support/error.hpp"

namespace variate {

void ir::check_rank(std::size_t rank) {
  if (rank > max_rank) {
    throw InputError(fmt::format("an array cannot have {} axes; give at most {}", rank, max_rank));
  }
}

u64 element_count(const Shape& shape) {
  if (std::ranges::count(shape, 0U) > 0) {
    return 0;
  }
  u64 count = 1;
  for (const u64 length : shape) {
    if (__builtin_mul_overflow(count, length, &count)) {
      throw InputError(
          fmt::format("the shape {} overflows: it has 2^64 elements or more", shape_text(shape)));
    }
  }
  return count;
}

Strides row_major(const Shape& shape) {
  Strides strides;
  u64 stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    strides.push_back(static_cast<i64>(stride));
    stride *= shape[axis];
  }
  std::ranges::reverse(strides);
  return strides;
}

std::string shape_text(const Shape& shape) {
  return shape.empty() ? "()" : fmt::to_string(fmt::join(shape, "x"));
}

std::string ir::subscript_text(const Shape& shape, u64 place) {
  Shape coordinates = shape;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    coordinates[axis] = place % shape[axis];
    place /= shape[axis];
  }
  return shape.empty() ? "" : fmt::format("[{}]", fmt::join(coordinates, ", "));
}

}  // namespace variate
