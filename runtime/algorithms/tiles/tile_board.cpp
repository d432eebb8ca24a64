#include "variate/runtime/algorithms/tiles/tile_board.hpp"

#include "variate/runtime/algorithms/tiles/tree.hpp"

namespace variate::runtime {
namespace {

constexpr u64 is_published = u64{1} << 32;

/// A tile's number is read in digits that a subgroup can combine at once.
constexpr u32 base = max_subgroup_width;
constexpr u32 digit_bits = 5;
constexpr u32 most_digits = 7;

}  // namespace

u64 TileBoard::buffer_size(u64 rows, u64 tiles_in_row, std::span<const DType> accumulators) {
  u64 size = rows;
  for (const DType dtype : accumulators) {
    size += rows * tiles_in_row * ir::words_in(dtype);
  }
  return size;
}

TileBoard::TileBoard(Arguments& arguments, Value<u32> rows, ir::Values identity,
                     ir::Combine combine)
    : cells_(arguments.declare<InOut<u64>>("board", extra(0))),
      rows_(rows),
      identity_(std::move(identity)),
      combine_(std::move(combine)) {}

Value<u32> TileBoard::take_ticket(Value<u32> counter) const {
  const Shared<u32> ticket("ticket", 1);
  if_(local_index() == 0, [&] { ticket[0] = cast<u32>(cells_[counter].atomic(Atomic::add, 1)); });
  barrier();
  return ticket[0];
}

Value<u64> TileBoard::first_cell(Value<u32> tile) const {
  u64 words = 0;
  for (const AnyValue value : identity_) {
    words += ir::words_in(value.type().scalar);
  }
  return cast<u64>(tile) * words + cast<u64>(rows_);
}

void TileBoard::publish(Value<u32> tile, const ir::Values& values) const {
  if_(local_index() == 0, [&] {
    u64 cell = 0;
    ir::map_words(values, [&](Value<u32> word) {
      cells_[first_cell(tile) + cell++].atomic(Atomic::bit_or, cast<u64>(word) | is_published);
      return word;
    });
  });
}

ir::Values TileBoard::await(Value<u32> tile, Atomic read) const {
  u64 cell = 0;
  return ir::map_words(identity_, [&](Value<u32> /*word*/) {
    const Value<u64> place = first_cell(tile) + cell++;
    Var<u64> found(0, "found");
    while_([&] { return found < is_published; }, [&] { found = cells_[place].atomic(read, 0); });
    return cast<u32>(found);
  });
}

ir::Values TileBoard::prefix(const Tile& tile, const ir::Values& total) const {
  const Subgroup subgroup;
  const Value<u32> own = tile.number();
  const auto digit = [&](Value<u32> level) { return (own >> level * digit_bits) % base; };
  const ir::SharedValues subtrees(total, most_digits * base, SourceLine::here());
  const auto fetch = [&](Value<u32> first_level, Value<u32> end_level) {
    for_<u32>(first_level * base + local_index(), end_level * base, workgroup_size(),
              [&](Value<u32> slot) {
                const Value<u32> shift = slot / base * digit_bits;
                const Value<u32> last =
                    (((own >> shift) / base * base + slot % base + 1) << shift) - 1;
                if_(
                    slot % base < digit(slot / base),
                    [&] { subtrees.store(slot, await(tile.item() - own + last, Atomic::bit_or)); },
                    [&] { subtrees.store(slot, identity_); });
              });
    barrier();
  };
  const auto subtree_at = [&](Value<u32> level) {
    return subtrees.load(level * base + subgroup.lane());
  };

  // Its own subtree needs only the levels that it completes. Waiting for the others first would put
  // all the tiles in one chain.
  const Value<u32> completed = popcount(own & ~(own + 1)) / digit_bits;
  const ir::Locals subtree(total);
  if_(completed > 0, [&] { fetch(0, completed); });
  for_<u32>(0, completed, [&](Value<u32> level) {
    subtree.write(subgroup.reduce(
        ir::choose(subgroup.lane() == base - 1, subtree.read(), subtree_at(level)), combine_));
  });
  publish(tile.item(), subtree.read());

  const Value<u32> levels = (32 - leading_zeros(own) + digit_bits - 1) / digit_bits;
  fetch(completed, levels);
  const ir::Locals prefix(identity_);
  for_<u32>(0, levels, [&](Value<u32> from_top) {
    const Value<u32> level = levels - 1 - from_top;
    const TileScan scan({base}, {subtree_at(level)}, combine_);
    prefix.write(subgroup.broadcast(scan.prefixes(prefix.read()).front(), digit(level)));
  });
  barrier();
  return prefix.read();
}

void TileBoard::reduce(const Tile& tile, const ir::Values& total, int turns,
                       const std::function<void(const ir::Values&)>& finish) const {
  publish(tile.item(), total);
  if_(take_ticket(tile.row()) == tile.tiles() - 1, [&] {
    const TileShape shape{workgroup_size(), turns};
    std::vector<ir::Values> totals;
    for (int turn = 0; turn < turns; ++turn) {
      const Value<u32> number = offset_in_tile(shape, turn);
      const ir::Locals found(identity_);
      if_(number < tile.tiles(),
          [&] { found.write(await(tile.item() - tile.number() + number, Atomic::bit_and)); });
      totals.push_back(found.read());
    }
    if_(local_index() == 0, [&] { cells_[tile.row()].atomic(Atomic::bit_and, 0); });
    finish(combine_(identity_, reduce_tile(shape, totals, combine_)));
  });
}

}  // namespace variate::runtime
