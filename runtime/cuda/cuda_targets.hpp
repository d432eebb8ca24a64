#pragma once

#include <string>
#include <string_view>

#include "variate/ir/program.hpp"

namespace variate::runtime {

/// The source is the same for every architecture, and needs no compiler.
std::string emit_cuda(const ir::Program& program, std::string_view architecture);

/// For sm_90 unless an architecture is given.
std::string emit_ptx(const ir::Program& program, std::string_view architecture);

}  // namespace variate::runtime
