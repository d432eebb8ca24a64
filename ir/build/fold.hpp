#pragma once

#include <optional>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Simplifies a well-typed instruction that is about to join `function`. Returns the value that
/// already equals it, if there is one; otherwise may turn it into a constant. Floats are
/// folded only where every operand is a constant: there is no float algebra.
std::optional<ValueId> fold(const Function& function, Instruction& instruction);

}  // namespace variate::ir
