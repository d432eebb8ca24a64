#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// The program with each i8 and i16 in an i32, and each u8, u16, f16 and bf16 in the low bits of a
/// u32. Its parameters, shared arrays and tables must hold none of them, and its conversions of f16
/// and bf16 must have been legalised.
ir::Program widen_narrow_values(const ir::Program& program);

}  // namespace variate::codegen
