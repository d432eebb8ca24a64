#pragma once

#include "variate/codegen/c_like/dialect.hpp"

/// How WGSL spells the values of a program that has been lowered to words.
namespace variate::codegen::wgsl {

/// A longer line is an array.
inline constexpr int longest_vector = 4;

std::string type_name(Type type);

Expression literal(DType dtype, u64 bits, Radix radix);
Expression operation(const ir::Instruction& instruction, DType operand,
                     std::span<const Expression> x);

/// Element `place` of a line.
Expression element_of(const Expression& line, u64 place);

/// The helper functions that these spellings call.
std::span<const Definition> prelude();

}  // namespace variate::codegen::wgsl
