#include "variate/runtime/tensor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/ir/error.hpp"

namespace variate::runtime {
namespace {

bool fits(u64 size, u64 origin, std::span<const u64> shape, std::span<const i64> strides) {
  if (origin >= size) {
    return false;
  }
  u64 room_below = origin;
  u64 room_above = size - 1 - origin;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const bool descends = strides[axis] < 0;
    const u64 step = descends ? -static_cast<u64>(strides[axis]) : static_cast<u64>(strides[axis]);
    u64& room = descends ? room_below : room_above;
    if (step != 0 && shape[axis] - 1 > room / step) {
      return false;
    }
    room -= (shape[axis] - 1) * step;
  }
  return true;
}

}  // namespace

void check_tensor(u64 size, u64 origin, std::span<const u64> shape, std::span<const i64> strides) {
  const bool is_empty = std::ranges::count(shape, 0U) > 0;
  if (!is_empty && !fits(size, origin, shape, strides)) {
    throw InputError(
        fmt::format("a tensor of shape {} with strides ({}) from element {} reaches "
                    "outside its buffer of {} elements",
                    fmt::join(shape, "x"), fmt::join(strides, ", "), origin, size));
  }
}

}  // namespace variate::runtime
