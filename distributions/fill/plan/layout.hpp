#pragma once

#include "variate/distributions/fill/plan/options.hpp"
#include "variate/distributions/model/distribution.hpp"
#include "variate/runtime/algorithms/walks/box.hpp"

namespace variate::sampling {

using runtime::index_cursor;
using runtime::Offsets;
using runtime::out_cursor;

/// After those, a fill has a cursor in its keys and one in each parameter.
inline constexpr std::size_t key_cursor = out_cursor + 1;
inline constexpr std::size_t first_param_cursor = key_cursor + 1;
inline constexpr std::size_t cursor_count = first_param_cursor + max_params;

/// The elements of one fill. Axes are merged where they can be, so a plain fill has one. Where
/// parameters are vectors, an element is a whole sample, and its index is the sample's number.
struct Layout : runtime::Box {
  bool has_device_keys = false;
  /// If there is a `log_prob`: what to add to a place in the output for the same place there.
  std::optional<u64> log_prob_shift;
  /// The dimensions of each point, for a quasi-random engine.
  u64 dimensions = 1;

  /// For vectors: how many entries the parameters have, and the step between two.
  u64 entries = 0;
  Offsets entry_steps = {};
  /// The part of the sample's own axis that the output holds.
  u64 window_start = 0;
  u64 window_size = 1;
  u64 sample_size = 1;
  /// For matrices: the same of the axis before that, and the step between two rows of the output.
  struct MatrixRows {
    u64 whole = 1;
    u64 window_start = 0;
    u64 window_size = 1;
    u64 step = 0;
  } matrix_rows;

  u64 count() const;
  /// The entries rounded up, so that each sample and each row of a matrix starts on a line of 4.
  u64 padded_entries() const { return (entries + 3) / 4 * 4 * matrix_rows.whole; }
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

}  // namespace variate::sampling
