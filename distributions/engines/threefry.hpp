#pragma once

#include "variate/distributions/engines/engine.hpp"

namespace variate {

// Threefry with 20 rounds, from the same paper as Philox. Keys and counters are laid out as in
// rocRAND.

// rocRAND's and the paper's alike.
extern const Engine threefry2x32_engine;
extern const Engine threefry2x64_engine;

// rocRAND departs from the paper in these: it changes partners only every second round.
extern const Engine threefry4x32_engine;
extern const Engine threefry4x64_engine;

// As in the paper, and in its authors' Random123.
extern const Engine threefry4x32_random123_engine;
extern const Engine threefry2x64_random123_engine;
extern const Engine threefry4x64_random123_engine;

}  // namespace variate
