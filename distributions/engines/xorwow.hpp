#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

// From Marsaglia, "Xorshift RNGs" (2003). The state is five xorshift words and then a counter. The
// two vendors differ only in their seeding.

extern const Engine xorwow_engine;
extern const Engine xorwow_curand_engine;

}  // namespace variate
