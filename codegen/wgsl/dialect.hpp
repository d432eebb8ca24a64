#pragma once

#include "variate/codegen/c_like/printer.hpp"

namespace variate::codegen::wgsl {

/// Takes a program that has been lowered to words.
KernelSource print(const ir::Program& program);

}  // namespace variate::codegen::wgsl
