#pragma once

#include "variate/runtime/core/buffer.hpp"

namespace variate::runtime {

/// Sets every element to the value that has these bits.
void fill_constant(const AnyBuffer& buffer, u64 bits);

}  // namespace variate::runtime
