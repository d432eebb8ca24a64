#include "variate/distributions/fill/plan/extent.hpp"

#include <fmt/core.h>

#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/engines/traversal.hpp"

namespace variate::sampling {
namespace {

/// The index of the last entry that is drawn for, with room for a few draws each.
u64 last_entry(const Layout& layout) {
  if (layout.last_index() >= (u64{1} << 60) / layout.padded_entries()) {
    throw InputError(
        fmt::format("the sample number {}, at {} entries each, is past 2^60 entries; start "
                    "earlier, or go on in another stream",
                    layout.last_index(), layout.entries));
  }
  return (layout.last_index() + 1) * layout.padded_entries() - 1;
}

void check_points(u64 last, u64 dimensions, const FillOptions& options) {
  const Engine& engine = *options.engine;
  engine.points().check({engine, dimensions, options.directions});
  if (engine.length_bits < 64 && (last / dimensions) >> engine.length_bits != 0) {
    throw InputError(
        fmt::format("{} has 2^{} points, and this reaches point {}; use the 64-bit engine sobol64",
                    engine.name, engine.length_bits, last / dimensions));
  }
}

}  // namespace

void check_engine_limits(const Layout& layout, int element_bits, const FillOptions& options) {
  const Engine& engine = *options.engine;
  if (layout.count() == 0) {
    return;
  }
  const u64 last = layout.entries == 0 ? layout.last_index() : last_entry(layout);
  if (engine.is_quasi()) {
    check_points(last, layout.dimensions, options);
    return;
  }
  if (last > last_index(engine, element_bits)) {
    throw InputError(
        fmt::format("a stream of {} has 2^{} words, which end before the index {}; go on in "
                    "another stream, or use the default engine",
                    engine.name, engine.length_bits, last));
  }
}

}  // namespace variate::sampling
