#pragma once

#include "variate/codegen/c_like/printer.hpp"

namespace variate::codegen {

/// The program as CUDA C++ that includes no header, for NVRTC or nvcc.
KernelSource print_cuda(const ir::Program& program);

}  // namespace variate::codegen
