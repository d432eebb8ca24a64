#pragma once

#include "variate/codegen/llvm/values.hpp"

namespace variate::codegen::llvm {

/// Emits the kernel's body for one whole workgroup.
///
/// The body is cut into phases at each barrier, and at each branch and loop that contains one. A
/// phase is a loop over the batches of lanes, so all have run it before any starts the next. What
/// lives from one phase into another is kept on the stack, once for each batch. The branches and
/// loops between phases go the same way for every invocation, and are taken once for them all.
void emit_workgroup(LaneBuilder& code, ValueEmitter& values, const ir::Program& program,
                    const ir::Divergence& divergence, const Value& workgroup);

}  // namespace variate::codegen::llvm
