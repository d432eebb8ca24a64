#pragma once

#include <algorithm>
#include <array>

#include "variate/distributions/fill/plan/options.hpp"
#include "variate/distributions/model/distribution.hpp"
#include "variate/runtime/core/tensor.hpp"

namespace variate::sampling {

/// The positions that advance from one element to the next: its index, and its offsets in the
/// output, in the keys and in each parameter.
enum Cursor : u8 { index_cursor, out_cursor, key_cursor, first_param_cursor };
inline constexpr std::size_t cursor_count = first_param_cursor + max_params;

/// A number for each cursor. The arithmetic wraps, so a step may be negative.
using Offsets = std::array<u64, cursor_count>;

struct LayoutAxis {
  u64 size;
  Offsets steps;
};

/// The elements of one fill, as a box in which every cursor is linear. Axes are merged where they
/// can be, so a plain fill has one. Where parameters are vectors, an element is a whole sample, and
/// its index is the sample's number.
struct Layout {
  /// There is always at least one.
  Axes<LayoutAxis> axes;
  Offsets starts = {};
  bool has_device_keys = false;
  /// The dimensions of each point, for a quasi-random engine.
  u64 dimensions = 1;

  /// For vectors: how many entries the parameters have, and the step between two.
  u64 entries = 0;
  Offsets entry_steps = {};
  /// The part of the sample's own axis that the output holds.
  u64 window_start = 0;
  u64 window_size = 1;
  u64 sample_size = 1;

  u64 count() const;
  /// The entries rounded up, so that each sample starts on a line of 4.
  u64 padded_entries() const { return (entries + 3) / 4 * 4; }
  /// The greatest index. The layout must not be empty.
  u64 last_index() const;
};

/// An output without its memory.
struct Geometry {
  const Shape& shape;
  const Strides& strides;
  u64 origin = 0;
};

/// `keys` is the shape of keys on the device, or null. Throws an InputError for an output that
/// overlaps itself, a shard outside its array, and shapes that do not broadcast.
Layout make_layout(const Geometry& out, const Distribution& distribution, const Shape* keys,
                   const FillOptions& options);

/// Puts the axes in the order of the output's memory, so that neighbours store side by side.
void follow_memory(Layout& layout);

/// Splits the layout into boxes of at most `most` elements, and calls `visit` with each.
template <class Visit>
void for_each_box(const Layout& layout, u64 most, const Visit& visit) {
  if (layout.count() <= most) {
    visit(layout);
    return;
  }
  Layout half = layout;
  LayoutAxis& axis = *std::ranges::find_if(half.axes, [](auto& each) { return each.size > 1; });
  const u64 size = axis.size;
  axis.size = size / 2;
  for_each_box(half, most, visit);
  for (std::size_t cursor = 0; cursor < cursor_count; ++cursor) {
    half.starts[cursor] += axis.size * axis.steps[cursor];
  }
  axis.size = size - axis.size;
  for_each_box(half, most, visit);
}

}  // namespace variate::sampling
