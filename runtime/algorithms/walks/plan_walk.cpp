// The tuning of the walk that maps and fills share.

#include <bit>

#include "variate/runtime/algorithms/walks/box_walk.hpp"

namespace variate::runtime {
namespace {

/// A shorter axis would leave most of a tile, or of a CPU's lanes, idle.
constexpr u64 shortest_tiled_axis = 16;

Stride stride_along(const Box& box, const WalkNeeds& needs, std::size_t axis, std::size_t cursor,
                    int line) {
  return needs.cursors[cursor].stride(box.axes[axis].steps[cursor], box.starts[cursor],
                                      other_steps(box, cursor, axis), line);
}

/// Moves next to the last axis one along which a cursor is contiguous that strides along the last.
/// Returns that cursor.
std::optional<std::size_t> bring_up_transposed_axis(Box& box, const WalkNeeds& needs) {
  const std::size_t last = box.axes.size() - 1;
  const std::size_t first_cursor = needs.index_line > 1 ? index_cursor : out_cursor;
  for (std::size_t cursor = first_cursor; cursor < needs.cursors.size(); ++cursor) {
    for (std::size_t axis = 0; axis < last && distance(box.axes[last].steps[cursor]) > 1; ++axis) {
      if (box.axes[axis].steps[cursor] == 1 && box.axes[axis].size >= 4) {
        std::rotate(&box.axes[axis], &box.axes[axis + 1], &box.axes[last]);
        return cursor;
      }
    }
  }
  return std::nullopt;
}

/// The longest line, up to `wanted`, in which the output or the index can be taken at once.
int usable_line(const Box& box, const WalkNeeds& needs, int wanted) {
  const std::size_t last = box.axes.size() - 1;
  const std::size_t cursor =
      needs.index_line > 1 && box.axes[last].steps[index_cursor] == 1 ? index_cursor : out_cursor;
  int line = wanted;
  while (line > 1 && (box.axes[last].size < static_cast<u64>(line) ||
                      stride_along(box, needs, last, cursor, line) != Stride::lines)) {
    line /= 2;
  }
  return line;
}

/// 16 bytes of the narrowest tensor that is contiguous, but at most 32 of the widest.
int widest_line(const Box& box, const WalkNeeds& needs) {
  int least = needs.cursors[out_cursor].bytes;
  int most = least;
  for (std::size_t cursor = out_cursor; cursor < needs.cursors.size(); ++cursor) {
    if (const int bytes = needs.cursors[cursor].bytes;
        bytes > 0 && box.axes.back().steps[cursor] == 1) {
      least = std::min(least, bytes);
      most = std::max(most, bytes);
    }
  }
  return std::min(16 / least, 32 / most);
}

bool counts_in_order(const Box& box, std::size_t cursor) {
  u64 step = 1;
  for (std::size_t axis = box.axes.size(); axis-- > 0; step *= box.axes[axis].size) {
    if (box.axes[axis].steps[cursor] != step) {
      return false;
    }
  }
  return true;
}

/// For a cursor that counts in order, as if the box had one axis.
Stride stride_through(const Box& box, const WalkNeeds& needs, std::size_t cursor, int line) {
  return needs.cursors[cursor].stride(1, box.starts[cursor], 0, line);
}

/// Sets a line of up to `wanted` elements, which spans rows if that makes it longer.
void choose_line(WalkForm& form, const Box& box, const WalkNeeds& needs, int wanted) {
  form.line = usable_line(box, needs, wanted);
  const std::size_t leader = needs.index_line > 1 ? index_cursor : out_cursor;
  form.spans_rows = form.line < wanted && box.axes.size() > 1 && counts_in_order(box, leader) &&
                    stride_through(box, needs, leader, wanted) == Stride::lines;
  form.line = form.spans_rows ? wanted : form.line;
}

/// The side of a block along the axis in which that cursor is contiguous.
int depth_for(const WalkNeeds& needs, std::size_t transposed, int usual) {
  return std::min(transposed == index_cursor ? needs.index_line : usual, needs.most_elements);
}

void shape_for_gpu(WalkForm& form, const Box& box, const WalkNeeds& needs,
                   std::optional<std::size_t> transposed) {
  // A smaller box would leave the GPU idle if each invocation took more.
  const bool is_large = box.count() >= u64{1} << 22;
  if (transposed) {
    form.depth = depth_for(needs, *transposed, is_large ? 8 : 4);
    form.line = usable_line(box, needs,
                            std::min(widest_line(box, needs), needs.most_elements / form.depth));
    const u64 blocks = std::bit_ceil((box.axes.back().size - 1) / form.line + 1);
    // If only the index is transposed, nothing is read across, and wide rows store best.
    const int shared_width = form.line > 1 ? 16 : 32;
    const int widest = *transposed == index_cursor ? form.workgroup_size : shared_width;
    form.tile_width = static_cast<int>(std::min<u64>(blocks, widest));
    return;
  }
  form.workgroup_size = 128;
  choose_line(form, box, needs,
              std::min(std::max(widest_line(box, needs), needs.index_line), needs.most_elements));
  // Short lines need more loads in flight to hide the memory's latency. Narrow elements leave less
  // time for finding their places, which the turns share.
  const int bytes = needs.cursors[out_cursor].bytes;
  // Sixteen elements spread a prelude thinly enough, and more would only take longer to compile.
  const int wanted = needs.has_prelude ? std::min(64 / bytes, 16) : (bytes < 4 ? 64 : 16) / bytes;
  const int turns = std::min(wanted, needs.most_elements) / form.line;
  form.turns = is_large ? std::clamp(turns, 1, 8) : 1;
}

/// Lanes run along the last axis, so a line would only have to be shuffled apart.
void shape_for_cpu(WalkForm& form, const Box& box, const WalkNeeds& needs,
                   std::optional<std::size_t> transposed) {
  const u64 width = box.axes.back().size;
  if (transposed) {
    form.depth = depth_for(needs, *transposed, 8);
    form.tile_width = static_cast<int>(std::min<u64>(std::bit_ceil(width), 32));
    return;
  }
  choose_line(form, box, needs, needs.index_line);
  if (!form.spans_rows && width / form.line >= shortest_tiled_axis) {
    form.tile_width = static_cast<int>(std::clamp<u64>(std::bit_ceil(width / form.line), 32, 1024));
    form.workgroup_size = form.tile_width;
  }
}

}  // namespace

WalkForm plan_walk(Box& box, const WalkNeeds& needs) {
  if (box.axes.size() > 1) {
    follow_memory(box);
    merge_axes(box);
  }
  const std::size_t last = box.axes.size() - 1;
  const std::optional<std::size_t> transposed = bring_up_transposed_axis(box, needs);
  WalkForm form{.rank = box.axes.size()};
  (needs.device == DeviceKind::cpu ? shape_for_cpu : shape_for_gpu)(form, box, needs, transposed);

  form.is_ragged = (form.spans_rows ? box.count() : box.axes[last].size) % form.line != 0 ||
                   (transposed && box.axes[last - 1].size % form.depth != 0);
  const bool has_even_items = form.tile_width == 0 && (form.spans_rows || !form.is_ragged);
  for (std::size_t cursor = 0; cursor < needs.cursors.size(); ++cursor) {
    form.is_dense[cursor] = has_even_items && counts_in_order(box, cursor);
    form.along[cursor] = form.is_dense[cursor] ? stride_through(box, needs, cursor, form.line)
                                               : stride_along(box, needs, last, cursor,
                                                              form.spans_rows ? 1 : form.line);
    form.across[cursor] =
        transposed ? stride_along(box, needs, last - 1, cursor, form.depth) : Stride::other;
  }
  return form;
}

}  // namespace variate::runtime
