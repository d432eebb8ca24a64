#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3"
/// (2011). The counter has four words and the key two.
Line<u32> philox4x32_10(const Line<u32>& counter, const Line<u32>& key);

/// The seed is the key, and the stream the counter's upper half, as in cuRAND and rocRAND.
extern const Engine philox_engine;

}  // namespace variate
