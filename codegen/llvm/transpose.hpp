#pragma once

#include <vector>

#include "variate/codegen/llvm/lane_builder.hpp"

namespace variate::codegen::llvm {

// In registers a line is a vector for each component, with an element for each lane: its columns.
// In memory it is a row for each lane.

/// The rows of all lanes, one after another, in one vector. Its elements may be wider than theirs.
Value columns_to_rows(LaneBuilder& code, std::vector<Value> columns);

/// The same for columns of bools, whose number is a multiple of 4. Each becomes a byte.
Value flags_to_bytes(LaneBuilder& code, const std::vector<Value>& flags);

/// The columns of `rows`, a vector that holds `width` elements for each lane in turn.
std::vector<Value> rows_to_columns(Builder& code, const Value& rows, int width);

/// Transposes the square that four vectors of 32-bit elements make in each 128 bits.
std::vector<Value> transpose_squares(Builder& code, const std::vector<Value>& vectors);

/// Loads `width` elements from each lane's own address, and returns their columns.
std::vector<Value> load_columns(Builder& code, const std::vector<Value>& addresses, Type element,
                                int width);

}  // namespace variate::codegen::llvm
