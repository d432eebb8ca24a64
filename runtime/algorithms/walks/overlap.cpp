#include "variate/runtime/algorithms/walks/overlap.hpp"

#include <fmt/format.h>

#include "variate/runtime/algorithms/walks/box.hpp"
#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

Footprint footprint_of(const AnyBuffer& buffer, u64 lowest, u64 highest) {
  const Argument argument = buffer.argument();
  if (argument.memory == nullptr) {
    return {};
  }
  const u64 address = argument.memory->address();
  const u64 start = address + argument.offset;
  const u64 width = size_of(buffer.dtype());
  return {address == 0 ? argument.memory : nullptr, start + lowest * width,
          start + (highest + 1) * width};
}

Footprint footprint_of(const AnyTensor& tensor) {
  if (element_count(tensor.shape()) == 0) {
    return {};
  }
  u64 lowest = tensor.origin();
  u64 highest = tensor.origin();
  for (std::size_t axis = 0; axis < tensor.shape().size(); ++axis) {
    const i64 stride = tensor.strides()[axis];
    (stride < 0 ? lowest : highest) += (tensor.shape()[axis] - 1) * static_cast<u64>(stride);
  }
  return footprint_of(tensor.buffer(), lowest, highest);
}

bool lies_as(const AnyTensor& tensor, const Shape& shape, const Strides& strides) {
  bool is_same = tensor.shape() == shape;
  for (std::size_t axis = 0; is_same && axis < shape.size(); ++axis) {
    is_same = shape[axis] == 1 || tensor.strides()[axis] == strides[axis];
  }
  return is_same;
}

void check_no_overlap(const Shape& shape, const Strides& strides) {
  if (shape.size() == 1 && strides[0] != 0) {
    return;
  }
  Axes<std::pair<u64, u64>> by_stride;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) {
      by_stride.push_back({distance(static_cast<u64>(strides[axis])), shape[axis]});
    }
  }
  std::ranges::sort(by_stride);
  u64 reach = 0;
  for (const auto& [stride, size] : by_stride) {
    if (stride <= reach) {
      throw InputError(fmt::format(
          "an output of shape {} with strides ({}) overlaps itself, or its axes interleave; fill "
          "one that is not expanded",
          shape_text(shape), fmt::join(strides, ", ")));
    }
    reach += stride * (size - 1);
  }
}

}  // namespace variate::runtime
