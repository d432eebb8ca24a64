#pragma once

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::codegen::cuda {

/// See Dialect::operation. The result has exactly the instruction's type, never a promoted one, and
/// no operands make it undefined.
Expression operation(const ir::Instruction& instruction, DType operand,
                     std::span<const Expression> operands);

}  // namespace variate::codegen::cuda
