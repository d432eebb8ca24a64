#include "variate/distributions/fill/walks/walk.hpp"

#include "variate/distributions/engines/traversal.hpp"

namespace variate::sampling {

const Walk& walk_for(Pattern pattern, const Engine& engine) {
  if (pattern == Pattern::blocks) {
    return block_walk;
  }
  if (pattern != Pattern::flat) {
    return pattern == Pattern::rows ? row_walk : scattered_walk;
  }
  switch (traversal_of(engine).order) {
    case Traversal::Order::tiles: break;
    case Traversal::Order::runs: return run_walk;
    case Traversal::Order::rounds: return mtgp32_walk;
    case Traversal::Order::bands: return band_walk;
  }
  return tile_walk;
}

}  // namespace variate::sampling
