#pragma once

#include "variate/runtime/algorithms/tiles/rows.hpp"

namespace variate::runtime {

/// The invocation's offset in its tile, in one turn.
Value<u32> offset_in_tile(const TileShape& shape, int turn);

/// The tile of this invocation's team. Elements are numbered in the order of their positions.
///
/// Beyond the row's end they repeat real inputs, so the function meets nothing that it would not
/// have.
class Tile {
 public:
  /// Declares its parameters. By default a workgroup takes the tiles of its own index.
  Tile(Arguments& arguments, const KernelRows& rows,
       std::optional<Value<u32>> workgroup = std::nullopt);

  const TileShape& shape() const { return shape_; }
  int elements() const { return shape_.turns * shape_.line; }

  /// Its number among the tiles of all rows.
  Value<u32> item() const { return item_; }
  Value<u32> row() const { return row_; }
  /// Its number in its row, and how many the row has.
  Value<u32> number() const { return number_; }
  Value<u32> tiles() const { return tiles_; }
  const Place& row_start() const { return row_start_; }
  /// The position in the row of its first element, and how many it has.
  Value<u64> first() const { return first_; }
  Value<u32> size() const { return size_; }
  /// Whether this invocation is the one that acts for the team.
  Value<bool> is_leader() const;

  Value<u64> position(int element) const;
  Value<bool> holds(int element) const;

  /// Loads each element of one input tensor.
  ir::Values load(std::size_t input) const;
  /// Loads and computes each element.
  std::vector<ir::Values> results() const;
  /// The same in those dtypes, with `identity` beyond the row's end.
  std::vector<ir::Values> results_or(const ir::Values& identity) const;
  /// Traces `visit` for the elements that lie in the row, up to `line` at a time.
  void for_each_held(int line, const std::function<void(int element, int count)>& visit) const;
  /// Stores each element at its position.
  void store(const std::vector<ir::Values>& results) const;

 private:
  Value<u32> offset(int element) const;
  ir::Values load_clamped(std::size_t input, int count) const;

  const KernelRows& rows_;
  TileShape shape_;
  Value<u32> item_;
  Value<u32> row_;
  Value<u32> number_;
  Value<u32> tiles_;
  /// False for the teams that pad the last workgroup, which repeat the last tile.
  Value<bool> is_real_;
  Place row_start_;
  Value<u64> first_;
  Value<u32> size_;
};

}  // namespace variate::runtime
