#pragma once

#include <array>
#include <optional>

#include "variate/ir/core/op.hpp"
#include "variate/ir/core/options.hpp"

namespace variate::ir {

/// The meaning of every scalar operation, on bits. Each is defined on every input:
///  - Integers wrap. A shift or rotation count is taken modulo the width. `shr` keeps a sign.
///  - `div` rounds toward zero and `rem` has the dividend's sign. x / 0 is x, and x % 0 is 0.
///  - Floats are IEEE 754, to the nearest even, with subnormals. `round` ties to even too.
///    The sign and payload of a NaN that an operation yields are unspecified.
///  - min(a, b) is `b < a ? b : a`, and max(a, b) is `a < b ? b : a`.
///  - A float converts to an integer toward zero and saturates; NaN gives 0. Anything converts to
///    bool as `x != 0`.
u64 evaluate(Op op, DType result, DType operand, const std::array<u64, 3>& operands);

/// The operator by which an atomic combines the old value with its operand, if it has one.
std::optional<Op> operator_of(Atomic atomic);

/// What an atomic leaves in place of `old`. Only compare_exchange looks at `expected`.
u64 evaluate_atomic(Atomic atomic, DType dtype, u64 old, u64 value, u64 expected);

}  // namespace variate::ir
