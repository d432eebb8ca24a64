#include "variate/distributions/fill/plan/layout.hpp"

#include <fmt/format.h>

#include "variate/distributions/model/broadcast.hpp"
#include "variate/runtime/algorithms/walks/overlap.hpp"

namespace variate::sampling {
namespace {

class LayoutMaker {
 public:
  LayoutMaker(Layout& layout, const Geometry& out, const Shard& shard)
      : layout_(layout),
        out_(out),
        is_shard_(!shard.shape.empty() || !shard.origin.empty()),
        shard_(shard),
        rank_(out.shape.size()) {
    if (is_shard_) {
      runtime::check_shard(shard, out.shape);
    }
  }

  /// Sets the last axis aside, as the one along which a sample's entries lie.
  void take_sample_axis(const Family& family) {
    const bool is_vector = family.description.sample != Sample::ordering;
    const u64 entries = layout_.entries;
    if (rank_ > 0 && !is_vector && whole(rank_ - 1) > entries) {
      throw InputError(fmt::format(
          "{} cannot take {} of {} entries without replacement; take fewer, or use discrete",
          family.name(), whole(rank_ - 1), entries));
    }
    if (rank_ == 0 || (is_vector && whole(rank_ - 1) != entries)) {
      throw InputError(fmt::format("{} needs an output whose last axis has {}{} values, not {}",
                                   family.name(), is_vector ? "" : "up to ", entries,
                                   shape_text(is_shard_ ? shard_.shape : out_.shape)));
    }
    --rank_;
    layout_.sample_size = whole(rank_);
    layout_.window_start = origin(rank_);
    layout_.window_size = out_.shape[rank_];
    layout_.entry_steps[out_cursor] = out_.strides[rank_];
  }

  /// Sets the last two axes aside.
  void take_matrix_axes(const Family& family) {
    const u64 side = layout_.entries;
    if (rank_ < 2 || whole(rank_ - 1) != side || whole(rank_ - 2) != side) {
      throw InputError(fmt::format("{0} needs an output whose last two axes are {1}x{1}, not {2}",
                                   family.name(), side,
                                   shape_text(is_shard_ ? shard_.shape : out_.shape)));
    }
    take_sample_axis(family);
    --rank_;
    layout_.sample_size *= side;
    layout_.matrix_rows = {side, origin(rank_), out_.shape[rank_],
                           static_cast<u64>(out_.strides[rank_])};
  }

  void add_output() {
    layout_.starts[out_cursor] = out_.origin;
    for (std::size_t axis = 0; axis < rank_; ++axis) {
      layout_.axes.push_back({out_.shape[axis], {0, static_cast<u64>(out_.strides[axis])}});
    }
  }

  /// The index starts anew under each key.
  void add_index(u64 first, std::size_t key_rank) {
    if (is_shard_) {
      element_count(shard_.shape);
    }
    if (first % std::max<u64>(layout_.sample_size, 1) != 0) {
      throw InputError(fmt::format("first = {} is inside a sample; make it a multiple of {}", first,
                                   layout_.sample_size));
    }
    first /= std::max<u64>(layout_.sample_size, 1);
    u64 step = 1;
    for (std::size_t axis = rank_; axis-- > key_rank; step *= whole(axis)) {
      layout_.axes[axis].steps[index_cursor] = step;
      layout_.starts[index_cursor] += origin(axis) * step;
    }
    if (layout_.count() > 0 && layout_.last_index() > ~first) {
      throw InputError(
          fmt::format("{} elements from the index {} on run past 2^64; start earlier, or "
                      "go on in another stream",
                      layout_.last_index() + 1, first));
    }
    layout_.starts[index_cursor] += first;
  }

  void add_keys(const Shape& shape) {
    layout_.has_device_keys = true;
    const Strides strides = row_major(shape);
    bool fits = shape.size() <= rank_;
    for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
      fits = follow(key_cursor, axis, shape[axis], 2 * strides[axis]);
    }
    if (!fits) {
      throw InputError(fmt::format(
          "keys of shape {} do not match the leading axes of an output of shape {}; give one key, "
          "or one for each row",
          shape_text(shape), shape_text(out_.shape)));
    }
  }

  void add_param(std::size_t cursor, const ParamInfo& info, const Param& param) {
    const Shape batch = batch_shape(info, param);
    const Strides strides = param.is_tensor() ? param.tensor().strides()
                            : info.is_packed  ? row_major(param.shape())
                                              : array_strides(info, batch);
    layout_.starts[cursor] = param.is_tensor() ? param.tensor().origin() : 0;
    layout_.entry_steps[cursor] = info.rank > 0 ? strides.back() : 0;
    bool fits = batch.size() <= rank_;
    for (std::size_t own = 0; fits && own < batch.size(); ++own) {
      fits =
          batch[own] == 1 || follow(cursor, rank_ - batch.size() + own, batch[own], strides[own]);
    }
    if (!fits && info.rank > 0) {
      throw InputError(
          fmt::format("{} is for {} samples, which does not broadcast to the output's {}; give "
                      "one, or one for each sample",
                      info.name, shape_text(batch), shape_text(out_.shape.first(rank_))));
    }
    if (!fits) {
      throw InputError(fmt::format(
          "{} of shape {} does not broadcast to an output of shape {}; make each of its last axes "
          "1, or as long as the output's",
          info.name, shape_text(param.shape()), shape_text(out_.shape)));
    }
  }

 private:
  u64 whole(std::size_t axis) const { return is_shard_ ? shard_.shape[axis] : out_.shape[axis]; }
  u64 origin(std::size_t axis) const { return is_shard_ ? shard_.origin[axis] : 0; }

  /// The strides of the Array as it is uploaded, in which a matrix is replaced by its factor.
  Strides array_strides(const ParamInfo& info, Shape batch) const {
    if (info.rank > 0) {
      batch.push_back(layout_.entries * (info.rank == 2 ? layout_.entries + 1 : 1));
    }
    return row_major(batch);
  }

  /// Steps a cursor along an axis. Returns whether `length` matches the output or the whole array.
  bool follow(std::size_t cursor, std::size_t axis, u64 length, i64 stride) {
    layout_.axes[axis].steps[cursor] = stride;
    if (length != out_.shape[axis]) {
      layout_.starts[cursor] += origin(axis) * stride;
    }
    return length == out_.shape[axis] || length == whole(axis);
  }

  Layout& layout_;
  const Geometry& out_;
  bool is_shard_;
  const Shard& shard_;
  std::size_t rank_;
};

u64 dimensions_of(const Shape& out, std::size_t key_axes, const FillOptions& options) {
  if (options.dimensions != 0) {
    return options.dimensions;
  }
  const Shape& whole = options.shard.shape.empty() ? out : options.shard.shape;
  u64 dimensions = 1;
  for (std::size_t axis = key_axes + 1; axis < whole.size(); ++axis) {
    dimensions *= whole[axis];
  }
  return std::max<u64>(dimensions, 1);
}

/// Refuses rows that would hold parts of several points. Points of one coordinate may be a list.
void check_point_rows(const Distribution& distribution, const Shape& shape, std::size_t key_axes,
                      u64 first) {
  const std::optional<u64> width = point_width(distribution);
  if (!width || (*width == 1 && shape.size() < key_axes + 2)) {
    return;
  }
  const Description& description = distribution.family().description;
  if (shape.size() <= key_axes || shape.back() != *width) {
    throw InputError(fmt::format(
        "{0}: {1} is {2}, so the rows of the shape {3} would not be points; make the last axis {2} "
        "long, or change {1}",
        description.name, description.width_param, *width, shape_text(shape)));
  }
  if (first % *width != 0) {
    throw InputError(
        fmt::format("first = {} is inside a point; make it a multiple of {}", first, *width));
  }
}

/// Refuses rows that would end one permutation and begin the next, since they may hold repeats.
void check_whole_rows(const Distribution& distribution, const Shape& shape, std::size_t key_axes,
                      u64 first) {
  const Family& family = distribution.family();
  if (family.description.length_param.empty() || shape.size() < key_axes + 2) {
    return;
  }
  const Param& given = distribution.params()[family.find_param(family.description.length_param)];
  if (!given.is_on_host() || element_count(given.shape()) != 1) {
    return;
  }
  const auto length = static_cast<u64>(given.is_array() ? given.array()[0] : given.number());
  const u64 row = shape.back();
  const u64 count = element_count(shape) / std::max<u64>(element_count(shape.first(key_axes)), 1);
  if (length > 0 && length - first % length < count && length % row != 0 && row % length != 0) {
    throw InputError(fmt::format(
        "{}: some rows of {} would span two orders of {}, and may hold repeats; for an order in "
        "each row, make the last axis {} long, and slice it if need be",
        family.name(), row, length, length));
  }
}

u64 log_prob_shift(const Geometry& out, const Family& family, const AnyTensor& log_prob) {
  if (!family.is_built_in || family.description.sample != Sample::pick) {
    throw InputError(
        fmt::format("only categorical has a log_prob; leave it out for {}", family.name()));
  }
  if (log_prob.dtype() != DType::f32 || log_prob.shape() != out.shape) {
    throw InputError(fmt::format("log_prob must be {} {}, with the output's shape, not {} {}",
                                 shape_text(out.shape), dtype_text(DType::f32),
                                 shape_text(log_prob.shape()), dtype_text(log_prob.dtype())));
  }
  if (element_count(out.shape) > 0 && !runtime::lies_as(log_prob, out.shape, out.strides)) {
    throw InputError("log_prob has other strides than the output; make both contiguous");
  }
  return log_prob.origin() - out.origin;
}

}  // namespace

u64 Layout::count() const {
  return window_size == 0 || matrix_rows.window_size == 0 ? 0 : Box::count();
}

u64 Layout::last_index() const {
  u64 index = starts[index_cursor];
  for (const runtime::BoxAxis& axis : axes) {
    index += (axis.size - 1) * axis.steps[index_cursor];
  }
  return index;
}

Layout make_layout(const Geometry& out, const Distribution& distribution, const Shape* keys,
                   const FillOptions& options) {
  if (element_count(out.shape) > 0) {
    runtime::check_no_overlap(out.shape, out.strides);
  }
  const Description& description = distribution.family().description;
  Layout layout;
  LayoutMaker maker(layout, out, options.shard);
  if (description.sample != Sample::scalar) {
    layout.entries = vector_length(distribution);
  }
  if (description.sample == Sample::matrix) {
    maker.take_matrix_axes(distribution.family());
  } else if (sample_axes(description.sample) == 1) {
    maker.take_sample_axis(distribution.family());
  }
  const auto check_rows = description.width_param.empty() ? check_whole_rows : check_point_rows;
  check_rows(distribution, options.shard.shape.empty() ? out.shape : options.shard.shape,
             keys == nullptr ? 0 : keys->size(), options.first);
  maker.add_output();
  if (options.log_prob) {
    layout.log_prob_shift = log_prob_shift(out, distribution.family(), *options.log_prob);
  }
  if (keys != nullptr) {
    maker.add_keys(*keys);
  }
  maker.add_index(options.first, keys == nullptr ? 0 : keys->size());
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const ParamInfo& info = description.params[k];
    const Param& param = distribution.params()[k];
    if ((param.is_array() || param.is_tensor()) && info.range.kind != Range::Kind::weights) {
      maker.add_param(first_param_cursor + k, info, param);
    }
  }
  if (options.engine->is_quasi()) {
    layout.dimensions = dimensions_of(out.shape, keys == nullptr ? 0 : keys->size(), options);
  }
  merge_axes(layout);
  return layout;
}

}  // namespace variate::sampling
