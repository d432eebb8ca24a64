#include "variate/runtime/algorithms/tiles/tile.hpp"

#include "variate/ir/front/front.hpp"

namespace variate::runtime {

Value<u32> offset_in_tile(const TileShape& shape, int turn) {
  const u32 lanes = shape.lanes();
  const Value<u32> lane = local_index() % lanes;
  const Value<u32> before =
      shape.team > shape.lanes() ? local_index() / lanes * (lanes * shape.turns) + lane : lane;
  return before * shape.line + turn * lanes * shape.line;
}

Tile::Tile(Arguments& arguments, const KernelRows& rows, std::optional<Value<u32>> workgroup)
    : rows_(rows), shape_(rows.form().tile) {
  const auto tiles_of = [size = shape_.size()](const Launch& at) {
    return (at.row.count() - 1) / size + 1;
  };
  const auto rows_of = [](const Launch& at) { return at.box.count(); };
  const u32 teams = shape_.workgroup_size() / shape_.team;
  item_ = workgroup ? *workgroup : workgroup_index();
  is_real_ = true;
  if (teams > 1) {
    const Value<u32> count = arguments.scalar<u32>(
        "all_tiles", [=](const Launch& at) { return rows_of(at) * tiles_of(at); });
    const Value<u32> own = item_ * teams + local_index() / shape_.team;
    is_real_ = own < count;
    item_ = min(own, count - 1);
  }
  if (rows.form().goes_across) {
    const Divisor::Parts parts = Divisor(arguments, "row_count", rows_of).divide(item_);
    row_ = parts.remainder;
    number_ = parts.quotient;
  } else {
    const Divisor tiles(arguments, "tiles", tiles_of);
    const Divisor::Parts parts = tiles.divide(item_);
    row_ = parts.quotient;
    number_ = parts.remainder;
    tiles_ = tiles.number();
  }
  row_start_ = rows.start_of(row_.named("row"));
  first_ = (cast<u64>(number_.named("tile")) * shape_.size()).named("first");
  size_ = cast<u32>(min(rows.length() - first_, shape_.size())).named("size");
}

Value<bool> Tile::is_leader() const {
  return local_index() % shape_.team == 0 && is_real_;
}

Value<u32> Tile::offset(int element) const {
  return offset_in_tile(shape_, element / shape_.line) + element % shape_.line;
}

Value<u64> Tile::position(int element) const {
  return first_ + cast<u64>(offset(element));
}

Value<bool> Tile::holds(int element) const {
  return offset(rows_.form().is_ragged ? element : element / shape_.line * shape_.line) < size_;
}

ir::Values Tile::load_clamped(std::size_t input, int count) const {
  ir::Values values;
  for (int element = 0; element < elements(); element += count) {
    const Value<u64> inside = first_ + cast<u64>(min(offset(element), size_ - count));
    std::ranges::copy(rows_.load(row_start_, input, inside, count), std::back_inserter(values));
  }
  return values;
}

ir::Values Tile::load(std::size_t input) const {
  const RowsForm& form = rows_.form();
  if (!form.is_cpu && !form.is_ragged && shape_.line > 1) {
    return load_clamped(input, shape_.line);
  }
  // A CPU would gather what is clamped, where it can load contiguous lanes under a mask.
  const ir::Locals values(ir::Values(
      elements(), form.is_cpu
                      ? rows_.load(row_start_, input, first_, 1).front()
                      : ir::constant(rows_.operands().inputs()[input].array.dtype(), 0, {})));
  const auto load_whole = [&] {
    ir::Values all;
    for (int element = 0; element < elements(); element += shape_.line) {
      std::ranges::copy(rows_.load(row_start_, input, position(element), shape_.line),
                        std::back_inserter(all));
    }
    values.write(all);
  };
  const auto load_part = [&] {
    if (!form.is_cpu) {
      values.write(load_clamped(input, 1));
      return;
    }
    for (int element = 0; element < elements(); ++element) {
      if_(holds(element), [&] {
        values.write(element, rows_.load(row_start_, input, position(element), 1).front());
      });
    }
  };
  if_(size_ == shape_.size(), load_whole, load_part);
  return values.read();
}

std::vector<ir::Values> Tile::results() const {
  std::vector<ir::Values> all(elements());
  for (std::size_t input = 0; input < rows_.operands().inputs().size(); ++input) {
    const ir::Values loaded = load(input);
    for (int element = 0; element < elements(); ++element) {
      all[element].push_back(loaded[element]);
    }
  }
  for (int element = 0; element < elements(); ++element) {
    all[element] = rows_.evaluate(row_start_, position(element), all[element]).results;
  }
  return all;
}

std::vector<ir::Values> Tile::results_or(const ir::Values& identity) const {
  std::vector<ir::Values> all = results();
  for (int element = 0; element < elements(); ++element) {
    for (std::size_t k = 0; k < identity.size(); ++k) {
      all[element][k] = cast(identity[k].type().scalar, all[element][k]);
    }
    all[element] = ir::choose(holds(element), all[element], identity);
  }
  return all;
}

void Tile::for_each_held(int line, const std::function<void(int element, int count)>& visit) const {
  const auto visit_each = [&](int count, bool is_guarded) {
    for (int element = 0; element < elements(); element += count) {
      if_(is_guarded ? holds(element) && is_real_ : Value<bool>(true),
          [&] { visit(element, count); });
    }
  };
  if (rows_.form().is_ragged || line == 1) {
    if_(
        size_ == shape_.size() && is_real_, [&] { visit_each(line, false); },
        [&] { visit_each(1, true); });
  } else {
    visit_each(line, true);
  }
}

void Tile::store(const std::vector<ir::Values>& results) const {
  for_each_held(shape_.line, [&](int element, int count) {
    rows_.store(row_start_, position(element), std::span(results).subspan(element, count));
  });
}

}  // namespace variate::runtime
