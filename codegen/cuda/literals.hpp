#pragma once

#include <string>

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::codegen::cuda {

/// As in "float" or "Line<u32, 4>".
std::string type_name(Type type);

/// An expression of exactly that type, with exactly those bits.
Expression literal(DType dtype, u64 bits, Radix radix);

/// False for infinity and NaN, which are spelled as a call.
bool has_literal(DType dtype, u64 bits);

}  // namespace variate::codegen::cuda
