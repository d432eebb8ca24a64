#pragma once

#include "variate/codegen/c_like/dialect.hpp"

/// How WGSL spells the values of a program that has been lowered to words.
namespace variate::codegen::wgsl {

/// A line of up to four is a vector, and a longer one an array.
std::string type_name(Type type);

Expression literal(DType dtype, u64 bits, Radix radix);
Expression operation(const ir::Instruction& instruction, DType operand,
                     std::span<const Expression> x);

/// The functions that those rely on.
std::span<const Definition> prelude();

}  // namespace variate::codegen::wgsl
