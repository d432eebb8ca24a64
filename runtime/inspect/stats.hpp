#pragma once

#include "variate/runtime/inspect/inspect.hpp"

/// Each compiler has its own way to tell what it made.
namespace variate::runtime {

KernelStats cuda_stats(const ir::Program& program, std::string_view architecture);
KernelStats hip_stats(const ir::Program& program, std::string_view architecture);
KernelStats cpu_stats(const ir::Program& program, std::string_view architecture);

}  // namespace variate::runtime
