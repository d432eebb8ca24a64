#include "variate/runtime/algorithms/walks/box_walk.hpp"

#include "variate/ir/front/front.hpp"

namespace variate::runtime {
namespace {

/// The elements along each axis of one item, which is a block or a workgroup's tile.
std::vector<u32> units_of(const WalkForm& form) {
  std::vector<u32> units(form.rank, 1);
  units.back() = form.spans_rows ? 1 : form.line * std::max(form.tile_width, 1);
  if (form.tile_width > 0 && form.rank > 1) {
    units[form.rank - 2] = form.depth * (form.workgroup_size / form.tile_width);
  }
  return units;
}

}  // namespace

u64 BoxWalk::width_of(const WalkForm& form, const Box& box) {
  return form.spans_rows ? box.count() : box.axes.back().size;
}

u64 BoxWalk::blocks_in(const WalkForm& form, const Box& box) {
  const u64 width = width_of(form, box);
  return box.count() / width * ((width - 1) / form.line + 1);
}

u64 WalkForm::invocations(const Box& box) const {
  if (tile_width == 0) {
    return ((BoxWalk::blocks_in(*this, box) - 1) / workgroup_size / turns + 1) * workgroup_size;
  }
  const u64 width = box.axes.back().size;
  const u64 height = rank > 1 ? box.axes[rank - 2].size : 1;
  const u64 columns = (width - 1) / line / tile_width + 1;
  const u64 rows = (height - 1) / depth / (workgroup_size / tile_width) + 1;
  return box.count() / width / height * columns * rows * workgroup_size;
}

BoxForm BoxWalk::box_form(const WalkForm& form, const CursorNames& names) {
  const auto step = [form](std::size_t axis, std::size_t cursor) {
    const std::size_t back = form.rank - axis;
    return known_step(back == 1   ? form.along[cursor]
                      : back == 2 ? form.across[cursor]
                                  : Stride::other);
  };
  return {form.rank, names, step, units_of(form)};
}

void BoxWalk::visit(const Body& body) const {
  form_.tile_width == 0 ? visit_items(body) : visit_tile(body);
}

Block BoxWalk::block_of(Value<u32> item) const {
  Block block{.line = form_.line};
  for (int k = 0; form_.spans_rows && k < form_.line; ++k) {
    block.each.push_back(places_.locate(item * form_.line + k));
  }
  block.first = form_.spans_rows ? block.each.front() : places_.locate(item);
  for (std::size_t cursor = 0; cursor < max_cursors; ++cursor) {
    if (form_.is_dense[cursor] && block.first[cursor].any().type() != Type::none()) {
      block.first[cursor] = places_.starts()[cursor] + cast<u64>(item * form_.line);
    }
  }
  return block;
}

/// In each turn, neighbouring invocations take neighbouring blocks.
void BoxWalk::visit_items(const Body& body) const {
  const u32 size = form_.workgroup_size;
  const Value<u32> own = (workgroup_index() * (size * form_.turns) + local_index()).named("item");
  Value<bool> is_whole = own + (form_.turns - 1) * size < items_;
  std::vector<Block> blocks;
  for (int turn = 0; turn < form_.turns; ++turn) {
    const Value<u32> item = own + turn * size;
    blocks.push_back(block_of(item));
    if (form_.is_ragged) {
      const Value<u64> x =
          form_.spans_rows ? cast<u64>(item * form_.line) : places_.split(item).back();
      is_whole = is_whole && x + form_.line <= width_;
    }
  }
  if (form_.turns == 1 && !form_.is_ragged) {
    if_(is_whole, [&] { body(blocks); });
    return;
  }
  const auto visit_spanning = [&](Value<u32> item) {
    for_<u32>(item * form_.line, min((item + 1) * form_.line, cast<u32>(width_)),
              [&](Value<u32> element) { body(std::array{Block{places_.locate(element)}}); });
  };
  const auto visit_rest = [&] {
    for_<u32>(own, min(own + form_.turns * size, items_), size, [&](Value<u32> item) {
      form_.spans_rows ? visit_spanning(item) : visit_singly(places_.split(item), body);
    });
  };
  if_(is_whole, [&] { body(blocks); }, visit_rest);
}

void BoxWalk::visit_tile(const Body& body) const {
  Places::Coordinates first = places_.split(workgroup_index());
  const Value<u32> column = has_height() ? local_index() % form_.tile_width : local_index();
  first.back() = (first.back() + cast<u64>(column * form_.line)).named("x");
  Value<bool> is_whole = first.back() + (form_.line - 1) < width_;
  if (has_height()) {
    Value<u64>& y = first[form_.rank - 2];
    y = (y + cast<u64>(local_index() / form_.tile_width * form_.depth)).named("y");
    is_whole = is_whole && y + (form_.depth - 1) < height_;
  }
  const auto visit_whole = [&] {
    body(std::array{Block{places_.at(first), form_.line, form_.depth}});
  };
  if (form_.is_ragged) {
    if_(is_whole, visit_whole, [&] { visit_singly(first, body); });
  } else {
    if_(is_whole, visit_whole);
  }
}

/// Visits the elements of a block that lie inside the box.
void BoxWalk::visit_singly(const Places::Coordinates& first, const Body& body) const {
  const auto visit_line = [&](const Places::Coordinates& start) {
    for_<u64>(start.back(), min(start.back() + form_.line, width_), [&](Value<u64> x) {
      Places::Coordinates element = start;
      element.back() = x;
      body(std::array{Block{places_.at(element)}});
    });
  };
  if (form_.tile_width == 0 || !has_height()) {
    visit_line(first);
    return;
  }
  const Value<u64> top = first[form_.rank - 2];
  for_<u64>(top, min(top + form_.depth, height_), [&](Value<u64> y) {
    Places::Coordinates start = first;
    start[form_.rank - 2] = y;
    visit_line(start);
  });
}

Value<u64> BoxWalk::offset(const Block& block, std::size_t cursor, int element) const {
  if (!block.each.empty() && !form_.is_dense[cursor]) {
    return block.each[element][cursor];
  }
  const std::size_t last = form_.rank - 1;
  const int down = element / block.line;
  const Value<u64> start =
      down == 0 ? block.first[cursor] : block.first[cursor] + places_.step(last - 1, cursor) * down;
  return start + places_.step(last, cursor) * (element % block.line);
}

bool BoxWalk::is_fixed(const Block& block, std::size_t cursor) const {
  return block.each.empty() && (block.line == 1 || form_.along[cursor] == Stride::zero) &&
         (block.depth == 1 || form_.across[cursor] == Stride::zero);
}

bool BoxWalk::runs_across(const Block& block, std::size_t cursor) const {
  return block.depth > 1 && form_.along[cursor] != Stride::lines &&
         form_.across[cursor] != Stride::other;
}

std::vector<AnyValue> BoxWalk::load(const AnyArray& array, const Block& block,
                                    std::size_t cursor) const {
  const std::size_t last = form_.rank - 1;
  std::vector<AnyValue> values(block.size());
  if (!block.each.empty() && !form_.is_dense[cursor]) {
    for (int k = 0; k < block.line; ++k) {
      values[k] = array.load(offset(block, cursor, k));
    }
    return values;
  }
  if (runs_across(block, cursor)) {
    std::vector<AnyValue> run;
    for (int x = 0; x < block.line; ++x) {
      if (x == 0 || form_.along[cursor] != Stride::zero) {
        run = load_run(array, offset(block, cursor, x), places_.step(last - 1, cursor),
                       form_.across[cursor], block.depth);
      }
      for (int y = 0; y < block.depth; ++y) {
        values[y * block.line + x] = run[y];
      }
    }
    return values;
  }
  std::vector<AnyValue> run;
  for (int start = 0; start < block.size(); start += block.line) {
    if (start == 0 || form_.across[cursor] != Stride::zero) {
      run = load_run(array, offset(block, cursor, start), places_.step(last, cursor),
                     form_.along[cursor], block.line);
    }
    std::ranges::copy(run, values.begin() + start);
  }
  return values;
}

void BoxWalk::store(const AnyArray& array, const Block& block, std::size_t cursor,
                    const std::vector<AnyValue>& values) const {
  if (!block.each.empty() && !form_.is_dense[cursor]) {
    for (int k = 0; k < block.line; ++k) {
      array.store(offset(block, cursor, k), values[k]);
    }
    return;
  }
  const std::size_t last = form_.rank - 1;
  for (int x = 0; runs_across(block, cursor) && x < block.line; ++x) {
    std::vector<AnyValue> run(block.depth);
    for (int y = 0; y < block.depth; ++y) {
      run[y] = values[y * block.line + x];
    }
    store_run(array, offset(block, cursor, x), places_.step(last - 1, cursor), form_.across[cursor],
              run);
  }
  for (int start = 0; !runs_across(block, cursor) && start < block.size(); start += block.line) {
    store_run(array, offset(block, cursor, start), places_.step(last, cursor), form_.along[cursor],
              std::span(values).subspan(start, block.line));
  }
}

}  // namespace variate::runtime
