#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

/// From L'Ecuyer, "Tables of maximally equidistributed combined LFSR generators" (1999), seeded as
/// in rocRAND. The state is its four words.
extern const Engine lfsr113_engine;

/// CubeCL's and Burn's engine: three Tausworthe words and then a linear congruential one. The
/// starting state is a hash of the key, since CubeCL's own depends on the shape of a launch.
extern const Engine taus_lcg_engine;

}  // namespace variate
