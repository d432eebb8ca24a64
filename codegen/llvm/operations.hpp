#pragma once

#include "variate/codegen/llvm/lane_builder.hpp"
#include "variate/ir/core/op.hpp"

namespace variate::codegen::llvm {

/// What `ir::evaluate` computes, on operands that are all scalars or all vectors. It neither traps
/// nor yields poison, so lanes that are not running may hold anything.
Value scalar_operation(LaneBuilder& code, ir::Op op, DType result, DType operand,
                       const std::vector<Value>& operands);

}  // namespace variate::codegen::llvm
