#pragma once

#include "tests/runtime/conformance/dice.hpp"
#include "tests/runtime/conformance/experiment.hpp"

namespace variate::test {

/// A kernel and its arguments, which depend on the seed alone. It ends, stays inside its buffers,
/// has no race that could change a result, and never shows the bits of a NaN.
Experiment random_program(u64 seed, Reals reals = Reals::all,
                          Repertoire repertoire = Repertoire::full);

}  // namespace variate::test
