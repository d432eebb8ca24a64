#pragma once

#include <string>
#include <vector>

#include "variate/ir/core/program.hpp"

namespace variate::codegen {

/// A name for each value: its author's, or else one from what it is used as, or else one from how
/// it is made, as in `counter`, `seed_high` and `x_squared`. They are only hints, and not unique.
std::vector<std::string> suggest_names(const ir::Program& program, const ir::Function& function);

}  // namespace variate::codegen
