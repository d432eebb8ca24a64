#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

// Each is defined beside its algorithm. Users reach them by name, through `find_engine`.

extern const Engine threefry2x32_engine;
extern const Engine threefry4x32_engine;
extern const Engine threefry2x64_engine;
extern const Engine threefry4x64_engine;
extern const Engine threefry4x32_random123_engine;
extern const Engine threefry2x64_random123_engine;
extern const Engine threefry4x64_random123_engine;
extern const Engine ars5_engine;
extern const Engine ars7_engine;
extern const Engine pcg_hash_engine;
extern const Engine pcg64_engine;
extern const Engine xorwow_engine;
extern const Engine xorwow_curand_engine;
extern const Engine mrg31k3p_engine;
extern const Engine mrg32k3a_engine;
extern const Engine mrg32k3a_curand_engine;
extern const Engine lfsr113_engine;
extern const Engine taus_lcg_engine;
extern const Engine mtgp32_engine;
extern const Engine sobol32_engine;
extern const Engine sobol64_engine;
extern const Engine scrambled_sobol32_engine;
extern const Engine scrambled_sobol64_engine;
extern const Engine halton_engine;
extern const Engine scrambled_halton_engine;

}  // namespace variate
