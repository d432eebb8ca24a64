#pragma once

#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"

namespace variate::runtime {

/// A buffer through which the tiles of one launch hand each other their totals, which spares a
/// second launch. It starts as zeros. Each u64 holds a word and a flag together, so it needs no
/// fence.
class TileBoard {
 public:
  static u64 buffer_size(u64 rows, u64 tiles_in_row, std::span<const DType> accumulators);

  /// Its members need a workgroup for each tile.
  TileBoard(Arguments& arguments, Value<u32> rows, ir::Values identity, ir::Combine combine);

  /// For a scan: the tile to work on. They are handed out in order, so each waits only for ones
  /// that have started.
  Value<u32> take_tile() const { return take_ticket(0); }
  /// The prefix of a tile, found by looking back as Merrill and Garland (2016) do, but in a fixed
  /// order. A tile publishes the largest subtree of 32^k tiles that ends with it. It reads as many
  /// subtrees of each size as the digits of its number say.
  ir::Values prefix(const Tile& tile, const ir::Values& total) const;

  /// For a reduction of up to `turns` tiles for each invocation: the workgroup that is the last to
  /// finish a row calls `finish` with its total. That leaves the buffer as zeros again.
  void reduce(const Tile& tile, const ir::Values& total, int turns,
              const std::function<void(const ir::Values&)>& finish) const;

 private:
  Value<u32> take_ticket(Value<u32> counter) const;
  Value<u64> first_cell(Value<u32> tile) const;
  void publish(Value<u32> tile, const ir::Values& values) const;
  /// `read` is an atomic that, with the operand 0, leaves a cell as it is or clears it.
  ir::Values await(Value<u32> tile, Atomic read) const;

  /// A counter for each row, and then the words of each tile.
  InOut<u64> cells_;
  Value<u32> rows_;
  ir::Values identity_;
  ir::Combine combine_;
};

}  // namespace variate::runtime
