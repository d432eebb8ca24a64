#pragma once

#include "variate/ir/front/front.hpp"
#include "variate/runtime/algorithms/tiles/tile.hpp"

namespace variate::runtime {

/// Gives each tile of a scan its prefix within one launch, by waiting for the tiles before it. That
/// follows Merrill and Garland (2016), but the order of combining is fixed: tile t publishes the
/// largest subtree that ends with it, as in a Fenwick tree, and reads one for each bit of t.
///
/// Its buffer starts as zeros. Each u64 holds a word and a flag together, so it needs no fence.
class LookBack {
 public:
  static u64 buffer_size(u64 tiles, std::span<const DType> accumulators);

  explicit LookBack(InOut<u64> nodes) : nodes_(nodes) {}

  /// The tile to work on. They are handed out in order, so each waits only for ones that have started.
  Value<u32> take_ticket() const;
  ir::Values prefix(const Tile& tile, const ir::Values& total, const ir::Values& identity,
                    const ir::Combine& combine) const;

 private:
  void publish(Value<u32> tile, const ir::Values& values) const;
  ir::Values await(Value<u32> tile, const ir::Values& like) const;

  /// The first counts the tickets.
  InOut<u64> nodes_;
};

}  // namespace variate::runtime
