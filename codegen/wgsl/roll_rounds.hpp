#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen::wgsl {

/// Turns each chain such as x1 = f(x0, key, 0), x2 = f(x1, key, 1), ... into a loop, as a person
/// would write the rounds of a cipher.
ir::Program roll_rounds(const ir::Program& program);

}  // namespace variate::codegen::wgsl
