#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// The program with each i64 and u64 as two u32, the low one first, and each line of them as one
/// of twice the length. Its parameters, shared arrays and tables must hold no 64-bit values, and
/// its buffers fewer than 2^32 elements. The only u64 left is a u32 that is widened to be an index.
ir::Program split_wide_integers(const ir::Program& program);

}  // namespace variate::codegen
