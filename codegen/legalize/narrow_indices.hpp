#pragma once

#include "variate/ir/core/known_bits.hpp"

namespace variate::codegen {

/// What `narrow_indices` may assume.
struct Narrowing {
  ir::KnownLeaves leaves = {};
  /// Every buffer has fewer than 2^32 elements, so only the low half of an index matters.
  bool indices_fit = false;
};

/// Does a kernel's 64-bit integer arithmetic in 32 bits, wherever the operands are known to fit or
/// only the result's low half is used.
ir::Program narrow_indices(const ir::Program& program, const Narrowing& narrowing);

}  // namespace variate::codegen
