#pragma once

#include <string>
#include <string_view>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

// A kernel that stores one scalar, computed from its first parameter with no branch or call, as a
// function for the host of an exported kernel. The function returns the scalar's bits.

/// A C99 function that returns a uint64_t. It needs stdbool.h, stdint.h and string.h.
std::string print_c_function(const ir::Program& program, std::string_view name);

/// An arrow function from a number to a bigint.
std::string print_javascript_function(const ir::Program& program);

/// As in "uint32_t".
std::string c_type(DType dtype);

}  // namespace variate::codegen
