#pragma once

#include "variate/codegen/llvm/lane_builder.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::codegen::llvm {

/// One lane's part in an `atomic` or an `atomic_shared`, on scalars. Gives the old value.
Value atomic_operation(LaneBuilder& code, const ir::Instruction& atomic, const Value& address,
                       const Value& operand, const Value& expected);

}  // namespace variate::codegen::llvm
