#pragma once

#include <span>

#include "variate/codegen/llvm/values.hpp"

namespace variate::codegen::llvm {

/// Emits instructions that contain no barrier, for one batch of lanes. A uniform condition becomes
/// a branch, and any other narrows the mask. Whatever touches memory or loops runs only while some
/// lane does. A break out of a loop around them all goes to the label `on_break`.
void emit_lanes(LaneBuilder& code, ValueEmitter& values, const ir::Function& kernel,
                const ir::Divergence& divergence, std::span<const ir::ValueId> instructions,
                const Mask& mask, const std::string& on_break);

}  // namespace variate::codegen::llvm
