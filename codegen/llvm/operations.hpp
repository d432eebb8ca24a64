#pragma once

#include "variate/codegen/llvm/lane_builder.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::codegen::llvm {

/// What `ir::evaluate` computes, on operands that are all scalars or all vectors. It neither traps
/// nor yields poison, so lanes that are not running may hold anything.
Value scalar_operation(LaneBuilder& code, ir::Op op, DType result, DType operand,
                       const std::vector<Value>& operands);

/// One lane's part in an `atomic` or an `atomic_shared`, on scalars. Returns the old value.
Value atomic_operation(LaneBuilder& code, const ir::Instruction& atomic, const Value& address,
                       const Value& operand, const Value& expected);

}  // namespace variate::codegen::llvm
