#pragma once

#include <string>

#include "variate/ir/core/program.hpp"
#include "variate/ir/text/listing.hpp"

namespace variate::ir {

/// The program as text for people, an instruction a line.
std::string print(const Program& program, Tags tags = Tags::off);

/// A scalar in the shortest form that reads back the same, in any locale.
std::string print_scalar(DType dtype, u64 bits);

}  // namespace variate::ir
