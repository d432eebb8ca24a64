#pragma once

#include <memory>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

// A traced program holds two things that only serve to find mistakes. Each of these returns the
// program itself if it has none.

using SharedProgram = std::shared_ptr<const Program>;

/// Without the tests of a TensorView's indices against its shape.
SharedProgram without_index_checks(const SharedProgram& program);

/// Without its error parameter, for source that runs where no Device could report anything.
SharedProgram without_error_flag(const SharedProgram& program);

}  // namespace variate::ir
