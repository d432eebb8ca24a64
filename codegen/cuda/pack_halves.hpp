#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen::cuda {

/// Makes the kernel's lines of halves two elements at a time: one instruction rounds a pair, or
/// adds, subtracts or multiplies two pairs. The last three keep their bits, since f32 has more than
/// twice a half's digits, and so rounding through it changes nothing (Figueroa, 1995).
ir::Program pack_halves(const ir::Program& program);

}  // namespace variate::codegen::cuda
