#pragma once

#include "variate/runtime/algorithms/tiles/rows.hpp"

// A row is combined in a balanced tree of neighbours, padded with the identity. Any aligned tile is
// a subtree of it, so no result depends on the shape of the tiles.
namespace variate::runtime {

/// The total of a tile, for each invocation of its team.
ir::Values reduce_tile(const TileShape& shape, const std::vector<ir::Values>& elements,
                       const ir::Combine& combine);

/// An element's prefix combines, from the left, the largest subtrees that lie before it. This is
/// the scan of Brent and Kung (1982): the totals go up the tree, and then the prefixes come down.
class TileScan {
 public:
  TileScan(const TileShape& shape, std::vector<ir::Values> elements, ir::Combine combine);

  const ir::Values& total() const { return total_; }
  /// The prefix of each element, given that of the tile.
  std::vector<ir::Values> prefixes(const ir::Values& carry) const;

 private:
  TileShape shape_;
  std::vector<ir::Values> elements_;
  ir::Combine combine_;
  /// For each turn and each bit of the lane: the total of the sibling subtree.
  std::vector<std::vector<ir::Values>> siblings_;
  std::vector<ir::Values> turn_totals_;
  std::vector<ir::Values> subgroup_totals_;
  ir::Values total_;
};

/// The sum of a count over the invocations before this one, in a workgroup of whole subgroups.
Value<u32> sum_before(Value<u32> count);

}  // namespace variate::runtime
