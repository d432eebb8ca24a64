#pragma once

#include <functional>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// What is known of a scalar's bits before the kernel runs.
struct KnownBits {
  /// Read as an unsigned number, they do not exceed this.
  u64 at_most = ~u64{0};
  /// How many of the lowest are zero.
  int zeros = 0;
};

/// What a client knows of an argument, a buffer's size or an index of the grid.
using KnownLeaves = std::function<KnownBits(const Instruction&)>;

/// Analyses each value of a finished function.
std::vector<KnownBits> known_bits(const Function& function, const KnownLeaves& leaves = {});

}  // namespace variate::ir
