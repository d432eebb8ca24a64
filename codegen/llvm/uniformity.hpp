#pragma once

#include "variate/ir/core/divergence.hpp"

namespace variate::codegen::llvm {

using ir::Pattern;

/// The divergence of a kernel with no calls that runs `lanes` invocations at a time, refined with
/// the strides of scalar integers. For a value that is not varying, only the first lane is
/// computed.
ir::Divergence analyse_uniformity(const ir::Function& kernel, int lanes);

}  // namespace variate::codegen::llvm
