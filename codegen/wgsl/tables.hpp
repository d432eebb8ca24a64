#pragma once

#include "variate/codegen/c_like/dialect.hpp"

namespace variate::codegen::wgsl {

/// Whether every compiler takes the program's tables as constants.
bool tables_fit_in_source(const ir::Program& program);

/// A function from a row's number to the row.
Definition define_table(const ir::Table& table, const std::string& name);

/// What a buffer of all the tables holds.
std::vector<u32> table_words(const ir::Program& program);

}  // namespace variate::codegen::wgsl
