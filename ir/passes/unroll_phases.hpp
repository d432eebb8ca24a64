#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// A phase is a local that starts at a constant and cycles through a few values, such as how much
/// of a random block is left. This replaces its reads with constants wherever they can be known, so
/// that the branches and selects on it fold. For that, a short loop is unrolled until each of its
/// phases is back where it began.
Program unroll_phases(Program program);

}  // namespace variate::ir
