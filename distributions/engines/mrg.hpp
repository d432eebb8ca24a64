#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

// Combined multiple recursive generators. The state is three words of each of two components, the
// oldest first. A word is the difference of the components, from 1 to the first one's modulus.

/// From L'Ecuyer and Touzin, "Fast combined multiple recursive generators with multipliers of the
/// form a = ±2^q ±2^r" (2000), seeded as in rocRAND.
extern const Engine mrg31k3p_engine;

/// From L'Ecuyer, "Good parameters and implementations for combined multiple recursive random
/// number generators" (1999).
extern const Engine mrg32k3a_engine;
extern const Engine mrg32k3a_curand_engine;

}  // namespace variate
