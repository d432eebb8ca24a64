#pragma once

#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// For each value, a number that its bits do not exceed. The printer omits needless masks by it.
std::vector<u64> upper_bounds(const ir::Function& function);

}  // namespace variate::codegen
