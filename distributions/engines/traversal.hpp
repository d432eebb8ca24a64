#pragma once

// All that fills and draws need to know of an engine, so that they never ask for its kind.

#include <array>

#include "variate/distributions/engines/engine.hpp"

namespace variate::sampling {

/// How a fill goes through an engine's sequence.
struct Traversal {
  /// Each has a walk in fill/walks.
  enum class Order : u8 {
    tiles,   // a workgroup computes any tile of the array by itself
    runs,    // an invocation jumps once, and then steps through a long run
    rounds,  // each workgroup is a generator that steps forward, and they take turns
    bands,   // an invocation stays in one dimension, and strides over the points
  };

  Order order;
  /// Shorter rows would leave most of a workgroup idle. Labels in bundles depend on these limits.
  u64 shortest_row_on_gpu = 128;
  u64 shortest_row_elsewhere = 48;
  /// A comment for the top of its kernels, if it uses someone else's data.
  std::string_view credit = {};
  /// How much of the sequence a counter-based engine computes at once.
  int block_bits = 0;
};

Traversal traversal_of(const Engine& engine);

bool is_built_in(const Engine& engine);

/// Everything that shapes an engine's code and label, as a cache's key. Its address would not do,
/// since a user's copy of an engine may reuse another's address.
using EngineIdentity = std::array<u64, 5>;
EngineIdentity identity_of(const Engine& engine);

u64 last_stream(const Engine& engine);

/// The index of the last element that a stream has words for, unless the engine is quasi-random.
u64 last_index(const Engine& engine, int element_bits);

/// Throws an InputError unless the engine takes the key, which is null for keys on a device.
void check_engine_key(const Engine& engine, const Key* key);

}  // namespace variate::sampling
