#include "variate/distributions/engines/traversal.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/engines/points.hpp"
#include "variate/distributions/engines/recurrence.hpp"

namespace variate::sampling {
namespace {

u64 ones(int count) {
  return count < 64 ? (u64{1} << count) - 1 : ~u64{0};
}

}  // namespace

Traversal traversal_of(const Engine& engine) {
  using Order = Traversal::Order;
  switch (engine.kind) {
    case Engine::Kind::counter: break;
    case Engine::Kind::sequential: return {Order::runs, 16, 16};
    case Engine::Kind::workgroup:
      return {.order = Order::rounds,
              .credit =
                  "MTGP parameters: (c) Saito, Matsumoto et al., BSD-3-Clause; see "
                  "THIRD-PARTY-NOTICES.md."};
    case Engine::Kind::quasi: return {.order = Order::bands, .credit = engine.points().credit()};
  }
  return {.order = Order::tiles, .block_bits = 32 * engine.block_words};
}

bool is_built_in(const Engine& engine) {
  return std::ranges::find(engines(), &engine) != engines().end();
}

EngineIdentity identity_of(const Engine& engine) {
  const std::array<u8, 8> traits = {
      is_built_in(engine),          static_cast<u8>(engine.kind),
      static_cast<u8>(engine.word), static_cast<u8>(engine.block_words),
      engine.prefers_alias,         engine.is_scrambled};
  return {std::bit_cast<u64>(traits), std::bit_cast<u64>(engine.block),
          std::bit_cast<u64>(engine.fair_block), std::bit_cast<u64>(engine.recurrence),
          std::bit_cast<u64>(engine.points)};
}

u64 last_stream(const Engine& engine) {
  return ones(engine.stream_bits);
}

u64 last_index(const Engine& engine, int element_bits) {
  return ones(engine.length_bits + std::ilogb(bits_of(engine.word)) - std::ilogb(element_bits));
}

void check_engine_key(const Engine& engine, const Key* key) {
  if (engine.takes_every_key()) {
    return;
  }
  if (key == nullptr) {
    throw InputError(fmt::format(
        "{} does not take every key, and the host cannot check keys on a device; use the default "
        "engine",
        engine.name));
  }
  if (key->stream > last_stream(engine)) {
    throw InputError(fmt::format(
        "{} has no stream {}: its last is {}; use another seed instead, or the default engine",
        engine.name, key->stream, last_stream(engine)));
  }
  if (engine.recurrence != nullptr && engine.recurrence().is_dead_seed(key->seed)) {
    throw InputError(
        fmt::format("the seed {} leaves half of {}'s state at zero for ever; use another",
                    key->seed, engine.name));
  }
}

}  // namespace variate::sampling
