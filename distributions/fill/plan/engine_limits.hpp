#pragma once

#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/fill/plan/layout.hpp"

namespace variate::sampling {

/// Throws an InputError unless the engine takes the key, which is null for keys on a device.
void check_engine_key(const Engine& engine, const Key* key);

u64 last_stream(const Engine& engine);

/// The index of the last element that a stream has words for, unless the engine is quasi-random.
u64 last_index(const Engine& engine, int element_bits);

/// Throws an InputError unless the engine can give the layout's elements without repeating words.
/// Each element takes `element_bits` of its sequence.
void check_engine_limits(const Layout& layout, int element_bits, const FillOptions& options);

/// Those of a quasi-random fill. Throws an InputError unless they suit its engine and dimensions.
SobolDirections directions_for(const FillOptions& options, u64 dimensions);

}  // namespace variate::sampling
