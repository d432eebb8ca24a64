#include "variate/runtime/algorithms/tiles/rows.hpp"

#include <bit>

#include <fmt/core.h>

namespace variate::runtime {
namespace {

constexpr u64 most_counted = (u64{1} << 31) - 1;

void check_count(u64 count, std::string_view what) {
  if (count > most_counted) {
    throw InputError(fmt::format("this call has {} {}, and {} is the limit; work in smaller parts",
                                 count, what, most_counted));
  }
}

u64 last_step(const AnyTensor& out) {
  return out.strides().back();
}

/// The row's own box has no outputs, and starts where the row does.
BoxForm row_form(const RowsForm& form, const KernelOperands& operands) {
  const auto step = [form](std::size_t axis, std::size_t cursor) {
    return axis + 1 == form.row_rank ? known_step(form.along[cursor]) : std::nullopt;
  };
  BoxForm row{form.row_rank, operands.names(), step};
  row.has_starts = false;
  for (const KernelOperands::Tensor& out : operands.outputs()) {
    row.names[out.cursor].clear();
  }
  return row;
}

}  // namespace

Rows::Rows(const Mapped& source, std::span<const AnyTensor> outputs, const Device& device,
           std::size_t axes)
    : operands_{source, outputs, device},
      cursors_(operands_.cursors()),
      rows_(operands_.box(source.shape(), axes)) {
  for (std::size_t axis = axes; axis < rows_.axes.size(); ++axis) {
    row_.axes.push_back(rows_.axes[axis]);
  }
  while (rows_.axes.size() > axes) {
    rows_.axes.pop_back();
  }
  merge_axes(rows_);
  merge_axes(row_);
  count_ = rows_.count();
  length_ = row_.count();
  check_count(count_, "rows");
  if (row_.axes.size() > 1) {
    check_count(length_, "elements in a row that is not evenly spaced");
  }
}

bool Rows::lie_side_by_side() const {
  const std::size_t first = out_cursor + operands_.outputs.size();
  return first < cursors_.size() && rows_.axes.back().size >= 8 &&
         rows_.axes.back().steps[first] == 1 && distance(row_.axes.back().steps[first]) > 1;
}

Stride Rows::input_stride(std::size_t cursor, int line) const {
  const u64 others = (count_ > 1 ? other_steps(rows_, cursor) : 0) |
                     other_steps(row_, cursor, row_.axes.size() - 1);
  return cursors_[cursor].stride(row_.axes.back().steps[cursor], rows_.starts[cursor], others,
                                 line);
}

int Rows::line(int most) const {
  int longest = 1;
  for (std::size_t cursor = out_cursor + operands_.outputs.size();
       !is_cpu() && cursor < cursors_.size(); ++cursor) {
    for (int line = std::min({16 / cursors_[cursor].bytes, most, 8}); line > longest; line /= 2) {
      const u64 run = row_.axes.back().size;
      const bool fits = row_.axes.size() == 1 ? run >= static_cast<u64>(line) : run % line == 0;
      longest = fits && input_stride(cursor, line) == Stride::lines ? line : longest;
    }
  }
  return longest;
}

TileShape Rows::fit(TileWish wish) const {
  const int most_elements = std::min(wish.most_elements, operands_.source.profile().most_copies());
  TileShape tile{.line = line(std::min(wish.usual_elements, most_elements))};
  const u64 lines = std::bit_ceil((length_ - 1) / tile.line + 1);
  const auto grow = [&](int& factor, int other, int limit) {
    factor = static_cast<int>(std::clamp<u64>(lines / other, factor, std::max(limit, factor)));
  };
  grow(tile.team, 1, std::min(wish.team, max_subgroup_width));
  grow(tile.turns, tile.team, std::min(wish.usual_elements, most_elements) / tile.line);
  grow(tile.team, tile.turns, std::min(wish.team, abilities().workgroup_size));
  grow(tile.turns, tile.team, most_elements / tile.line);
  return tile;
}

RowsForm Rows::form(const TileShape& tile, bool goes_across) const {
  RowsForm form{operands_.form(),         rows_.axes.size(), row_.axes.size(), tile,
                length_ % tile.line != 0, goes_across,       is_cpu()};
  for (std::size_t cursor = 0; cursor < cursors_.size(); ++cursor) {
    const std::size_t out = cursor - out_cursor;
    form.along[cursor] =
        out < operands_.outputs.size()
            ? cursors_[cursor].stride(last_step(operands_.outputs[out]), rows_.starts[cursor],
                                      count_ > 1 ? other_steps(rows_, cursor) : 0, tile.line)
            : input_stride(cursor, tile.line);
  }
  return form;
}

void Rows::launch(const Step& step, const TileShape& tile, std::span<const Argument> extras) const {
  check_count(tiles(tile), "tiles in a row");
  check_count(count_ * tiles(tile), "tiles");
  launch_invocations(step, count_ * tiles(tile) * tile.team, extras);
}

void Rows::launch_invocations(const Step& step, u64 invocations,
                              std::span<const Argument> extras) const {
  step.launch({operands_, rows_, row_, extras}, invocations);
}

KernelRows::KernelRows(Arguments& arguments, const Rows& rows, const RowsForm& form)
    : form_(form),
      operands_(arguments, rows.operands()),
      rows_(arguments, {form.rows_rank, operands_.names()},
            [](const Launch& at) -> const Box& { return at.box; }),
      row_(arguments, row_form(form, operands_),
           [](const Launch& at) -> const Box& { return at.row; }),
      count_(arguments.scalar<u32>("rows", [](const Launch& at) { return at.box.count(); })),
      length_(arguments.scalar<u64>("length", [](const Launch& at) { return at.row.count(); })) {
  for (std::size_t k = 0; k < operands_.outputs().size(); ++k) {
    const auto step = [k](const Launch& at) { return last_step(at.operands.outputs[k]); };
    const std::optional<u64> known = known_step(form.along[out_cursor + k]);
    out_steps_.push_back(known ? Value<u64>(*known) : arguments.scalar<u64>("out_step", step));
  }
}

Value<u64> KernelRows::offset(const Place& start, std::size_t cursor, Value<u64> position) const {
  const Place inside = form_.row_rank == 1 ? row_.at({position}) : row_.locate(cast<u32>(position));
  return start[cursor] + inside[cursor];
}

ir::Values KernelRows::load(const Place& start, std::size_t input, Value<u64> position,
                            int count) const {
  const auto& [array, cursor, number] = operands_.inputs()[input];
  return load_run(array, offset(start, cursor, position), row_.step(form_.row_rank - 1, cursor),
                  form_.along[cursor], count);
}

Evaluation KernelRows::evaluate(const Place& start, Value<u64> position, const Loaded& loaded,
                                const std::function<const RowKnowledge&()>& row) const {
  return operands_.evaluate(loaded, [&] { return offset(start, index_cursor, position); }, row);
}

ir::Values KernelRows::element(const Place& start, Value<u64> position) const {
  Loaded loaded(operands_.inputs().size());
  for (std::size_t k = 0; k < loaded.size(); ++k) {
    loaded[k] = load(start, k, position, 1).front();
  }
  return evaluate(start, position, loaded).results;
}

void KernelRows::store(const Place& start, Value<u64> position,
                       std::span<const ir::Values> elements) const {
  for (std::size_t k = 0; k < out_steps_.size(); ++k) {
    const auto& [array, cursor, unused] = operands_.outputs()[k];
    ir::Values run(elements.size());
    for (std::size_t element = 0; element < run.size(); ++element) {
      run[element] = cast(array.dtype(), elements[element][k]);
    }
    store_run(array, start[cursor] + position * out_steps_[k], out_steps_[k], form_.along[cursor],
              run);
  }
}

}  // namespace variate::runtime
