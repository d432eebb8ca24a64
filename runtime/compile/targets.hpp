#pragma once

#include "variate/ir/text/listing.hpp"
#include "variate/runtime/compile/emit.hpp"

namespace variate::runtime {

/// What `emit` does. With tags, PTX has its own line information instead, and binaries and machine
/// code have none.
std::string emit_program(const ir::Program& program, Target target, std::string_view architecture,
                         ir::Tags tags);

}  // namespace variate::runtime
