#pragma once

#include "variate/codegen/spirv/code.hpp"
#include "variate/ir/core/program.hpp"

namespace variate::codegen::spirv {

/// A scalar operation of a lowered program, on operands of the type `from`.
Id print_operation(Code& code, const ir::Instruction& instruction, DType from,
                   const Words& operands);

/// The device's own approximation of a library function.
Id print_native(Code& code, Native native, const Id& x);

}  // namespace variate::codegen::spirv
