#include "variate/runtime/core/tensor.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "variate/ir/support/error.hpp"

namespace variate {
namespace {

bool fits(u64 size, u64 origin, const Shape& shape, const Strides& strides) {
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

AnyTensor::AnyTensor(AnyBuffer buffer, const Shape& shape, const Strides& strides, u64 origin)
    : buffer_(std::move(buffer)), shape_(shape), strides_(strides), origin_(origin) {
  if (strides.size() != shape.size()) {
    throw InputError(fmt::format("a tensor of shape {} needs {} strides, not {}", shape_text(shape),
                                 shape.size(), strides.size()));
  }
  if (element_count(shape) > 0 && !fits(buffer_.size(), origin, shape, strides)) {
    throw InputError(
        fmt::format("a tensor of shape {} with strides ({}) from element {} reaches "
                    "outside its buffer of {} elements",
                    shape_text(shape), fmt::join(strides, ", "), origin, buffer_.size()));
  }
}

AnyTensor::AnyTensor(AnyBuffer buffer, const Shape& shape)
    : AnyTensor(std::move(buffer), shape, row_major(shape)) {}

AnyTensor::AnyTensor(const AnyBuffer& buffer)
    : buffer_(buffer), shape_{buffer.size()}, strides_{1}, origin_(0) {}

}  // namespace variate
