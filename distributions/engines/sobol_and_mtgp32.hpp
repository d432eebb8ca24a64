#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

// The engines whose own headers are public. Users reach them by name.

extern const Engine sobol32_engine;
extern const Engine sobol64_engine;
extern const Engine scrambled_sobol32_engine;
extern const Engine scrambled_sobol64_engine;
extern const Engine mtgp32_engine;

}  // namespace variate
