#pragma once

#include <functional>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// An integer expression of a kernel's arguments, which the host evaluates at each launch.
struct LaunchValue {
  ir::Op op;
  DType dtype;
  u64 immediate;
  std::vector<LaunchValue> operands;

  /// `argument(k)` gives the bits of a scalar parameter, or the size of a buffer.
  u64 evaluate(const std::function<u64(std::size_t)>& argument) const;
};

/// The numbers by which a multiplication divides, after Granlund and Montgomery (1994). Both have
/// the unsigned type of the divisor's size.
struct Reciprocal {
  Reciprocal(DType dtype, u64 divisor);

  u64 multiplier;
  u64 shift;
};

/// Replaces each division and remainder by such an expression with a multiplication. The program
/// gains two last parameters, a Reciprocal, for each expression that is added to `divisors`.
ir::Program divide_by_multiplying(const ir::Program& program, std::vector<LaunchValue>& divisors);

}  // namespace variate::codegen
