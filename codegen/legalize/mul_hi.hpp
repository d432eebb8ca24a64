#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// The program, with each 32-bit mul_hi made from the products of 16-bit parts.
ir::Program split_mul_hi(const ir::Program& program);

}  // namespace variate::codegen
