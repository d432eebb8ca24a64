#pragma once

#include <string>
#include <string_view>

#include "variate/codegen/c_like/printer.hpp"
#include "variate/runtime/compile/cuda/nvrtc.hpp"

namespace variate::runtime {

/// What a device compiles. Under VARIATE_LINE_INFO it leads back to the C++ source.
codegen::KernelSource cuda_source(const ir::Program& program);

/// For sm_90 unless an architecture is given.
nvrtc::Job nvrtc_job(const ir::Program& program, std::string_view source,
                     std::string_view architecture);

/// The source is the same for every architecture, and needs no compiler.
std::string emit_cuda(const ir::Program& program, std::string_view architecture,
                      ir::Tags tags = ir::Tags::off);

/// With tags, it has line information.
std::string emit_ptx(const ir::Program& program, std::string_view architecture,
                     ir::Tags tags = ir::Tags::off);

}  // namespace variate::runtime
