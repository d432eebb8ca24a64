#pragma once

#include "variate/codegen/c_like/body.hpp"

/// What a module shares with its host. All is in bind group 0: the scalars as a uniform buffer,
/// then each buffer, then the tables.
namespace variate::codegen::wgsl {

/// The declarations of all that, and the functions that act on it.
std::string declare_interface(const ir::Program& program, const Scope& scope);

std::string array_element_type(const Array& array, DType dtype);
std::string compare_exchange_name(const Array& array);

/// What the buffer of tables holds.
std::vector<u32> table_words(const ir::Program& program);

}  // namespace variate::codegen::wgsl
