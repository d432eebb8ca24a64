#pragma once

#include "variate/codegen/llvm/values.hpp"

namespace variate::codegen::llvm {

/// Emits the kernel's body for one batch of lanes. A uniform condition becomes a branch, and any
/// other narrows the mask. Whatever touches memory or loops runs only while some lane does.
void emit_body(LaneBuilder& code, ValueEmitter& values, const ir::Function& kernel,
               const Uniformity& uniformity, const Mask& mask);

}  // namespace variate::codegen::llvm
