#pragma once

#include "variate/ir/core/program.hpp"

namespace variate::ir {

/// Throws an InternalError unless the program is well typed and well formed. The front end reports
/// an author's mistakes as they are made, so a failure here is a bug in a pass.
void verify(const Program& program);

}  // namespace variate::ir
