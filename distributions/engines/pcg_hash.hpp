#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

/// numr's engine: word i is hash(hash(seed ^ hash(i))), with a 32-bit hash made of one PCG step.
extern const Engine pcg_hash_engine;

}  // namespace variate
