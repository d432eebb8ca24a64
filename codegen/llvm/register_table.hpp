#pragma once

#include "variate/codegen/llvm/lane_builder.hpp"
#include "variate/ir/core/program.hpp"

// Lookups by permuting registers, which is several times as fast as loading a row for each lane.
namespace variate::codegen::llvm {

/// Whether the whole table fits, or its likely rows do.
bool fits_registers(const Target& target, const ir::Table& table);

/// The columns of each lane's row. `from_memory` serves a batch in which some row is not held.
std::vector<Value> look_up_in_registers(LaneBuilder& code, const ir::Table& table, const Value& row,
                                        const std::function<std::vector<Value>()>& from_memory);

}  // namespace variate::codegen::llvm
