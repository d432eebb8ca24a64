#pragma once

#include <algorithm>
#include <array>

#include "variate/runtime/core/tensor.hpp"

namespace variate::runtime {

/// A cursor is a position that advances from one element to the next: the element's index in the
/// whole array, or its offset in an output or an input.
inline constexpr std::size_t max_cursors = 24;
inline constexpr std::size_t index_cursor = 0;
inline constexpr std::size_t out_cursor = 1;

/// A number for each cursor. The arithmetic wraps, so a step may be negative.
using Offsets = std::array<u64, max_cursors>;

struct BoxAxis {
  // NOLINTNEXTLINE(modernize-use-equals-default): clearing the unused axes would slow each call.
  BoxAxis() {}
  BoxAxis(u64 length, const Offsets& each_step) : size(length), steps(each_step) {}

  u64 size;
  Offsets steps;
};

/// The elements of one call, as a box in which every cursor is linear.
struct Box {
  Axes<BoxAxis> axes;
  Offsets starts = {};

  u64 count() const;
};

/// Joins neighbouring axes where every cursor allows it, and drops those of length 1. One is left.
void merge_axes(Box& box);

/// Puts the axes in the order of the first output's memory, so that neighbours store side by side.
void follow_memory(Box& box);

/// A stride's magnitude.
inline u64 distance(u64 step) {
  return std::min(step, -step);
}

/// Throws an InputError unless an array of the shape `local` lies inside the whole.
void check_shard(const Shard& shard, const Shape& local);

/// As many elements as a kernel can count in 31 bits.
inline constexpr u64 largest_box = u64{1} << 30;

/// Splits a Box, or a class derived from it, into parts of at most `most` elements, and visits
/// each.
template <class AnyBox, class Visit>
void for_each_box(const AnyBox& box, u64 most, const Visit& visit) {
  if (box.count() <= most) {
    visit(box);
    return;
  }
  AnyBox half = box;
  BoxAxis& axis = *std::ranges::find_if(half.axes, [](auto& each) { return each.size > 1; });
  const u64 size = axis.size;
  // A long axis is cut where the second part stays aligned.
  axis.size = size < 1024 ? size / 2 : size / 2 / 256 * 256;
  for_each_box(half, most, visit);
  for (std::size_t cursor = 0; cursor < max_cursors; ++cursor) {
    half.starts[cursor] += axis.size * axis.steps[cursor];
  }
  axis.size = size - axis.size;
  for_each_box(half, most, visit);
}

}  // namespace variate::runtime
