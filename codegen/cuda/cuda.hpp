#pragma once

#include "variate/codegen/c_like/printer.hpp"

namespace variate::codegen {

/// The program as CUDA C++ that includes no header, for NVRTC or nvcc.
KernelSource print_cuda(const ir::Program& program, ir::Tags tags = ir::Tags::off);

/// As `print_c_like_functions`. Exact math stays exact under any compiler flags.
std::string print_cuda_functions(const ir::Program& program, std::span<const std::string> entries);

}  // namespace variate::codegen
