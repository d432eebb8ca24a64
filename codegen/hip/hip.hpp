#pragma once

#include "variate/codegen/c_like/printer.hpp"

namespace variate::codegen {

/// The program as HIP that needs no header, for hiprtc or hipcc. HIP launches fewer than 2^32
/// threads at once, so after its slots the kernel takes a u32: the index of its first workgroup.
KernelSource print_hip(const ir::Program& program, ir::Tags tags = ir::Tags::off);

/// As `print_c_like_functions`.
std::string print_hip_functions(const ir::Program& program, std::span<const std::string> entries);

}  // namespace variate::codegen
