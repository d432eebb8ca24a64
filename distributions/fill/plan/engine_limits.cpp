#include "variate/distributions/fill/plan/engine_limits.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/engines/recurrence.hpp"
#include "variate/distributions/fill/walks/walk_vectors.hpp"

namespace variate::sampling {
namespace {

u64 ones(int count) {
  return count < 64 ? (u64{1} << count) - 1 : ~u64{0};
}

void check_key(const Engine& engine, Key key) {
  if (key.stream > last_stream(engine)) {
    throw InputError(fmt::format(
        "{} has no stream {}: its last is {}; use another seed instead, or the default engine",
        engine.name, key.stream, last_stream(engine)));
  }
  if (engine.kind == Engine::Kind::sequential && engine.recurrence().is_dead_seed(key.seed)) {
    throw InputError(
        fmt::format("the seed {} leaves half of {}'s state at zero for ever; use another", key.seed,
                    engine.name));
  }
}

/// The index of the last entry that is drawn for, with room for a few draws each.
u64 last_entry(const Layout& layout) {
  if (layout.last_index() >= (u64{1} << 60) / padded_entries(layout)) {
    throw InputError(
        fmt::format("the sample number {}, at {} entries each, is past 2^60 entries; start "
                    "earlier, or go on in another stream",
                    layout.last_index(), layout.entries));
  }
  return (layout.last_index() + 1) * padded_entries(layout) - 1;
}

void check_points(u64 last, u64 dimensions, const FillOptions& options) {
  const Engine& engine = *options.engine;
  directions_for(options, dimensions);
  if (engine.length_bits < 64 && (last / dimensions) >> engine.length_bits != 0) {
    throw InputError(
        fmt::format("{} has 2^{} points, and this reaches point {}; use the 64-bit engine",
                    engine.name, engine.length_bits, last / dimensions));
  }
}

}  // namespace

u64 last_stream(const Engine& engine) {
  return ones(engine.stream_bits);
}

u64 last_index(const Engine& engine, int element_bits) {
  return ones(engine.length_bits + std::ilogb(bits_of(engine.word)) - std::ilogb(element_bits));
}

SobolDirections directions_for(const FillOptions& options, u64 dimensions) {
  const Engine& engine = *options.engine;
  if (!options.directions) {
    return SobolDirections::standard(engine.word, dimensions);
  }
  const SobolDirections& own = *options.directions;
  if (own.word() != engine.word || own.dimensions() < dimensions) {
    throw InputError(fmt::format(
        "{} needs {} direction vectors for {} dimensions, but these are {} for {}", engine.name,
        name_of(engine.word), dimensions, name_of(own.word()), own.dimensions()));
  }
  return own;
}

void check_engine_key(const Engine& engine, const Key* key) {
  if (key != nullptr) {
    check_key(engine, *key);
  } else if (engine.stream_bits < 64 || engine.kind == Engine::Kind::sequential) {
    throw InputError(fmt::format(
        "{} does not take every key, and the host cannot check keys on a device; use the default "
        "engine",
        engine.name));
  }
}

void check_engine_limits(const Layout& layout, int element_bits, const FillOptions& options) {
  const Engine& engine = *options.engine;
  if (layout.count() == 0) {
    return;
  }
  const u64 last = layout.entries == 0 ? layout.last_index() : last_entry(layout);
  if (engine.kind == Engine::Kind::quasi) {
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
