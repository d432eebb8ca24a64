#pragma once

#include <memory>

#include "variate/ir/core/program.hpp"

namespace variate::ir {

// These passes strip the parts of a traced program that only serve to find mistakes. Each returns
// the same program if there is nothing to strip.

using SharedProgram = std::shared_ptr<const Program>;

/// Removes the tests of a TensorView's indices against its shape.
SharedProgram without_index_checks(const SharedProgram& program);

/// Removes the error parameter, for source that runs where no Device could report anything.
SharedProgram without_error_flag(const SharedProgram& program);

/// Removes every `print_` too, from a program whose error parameter is gone.
SharedProgram without_log(const SharedProgram& program);

}  // namespace variate::ir
