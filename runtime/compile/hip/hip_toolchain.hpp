#pragma once

#include <string>

#include "variate/runtime/compile/toolchain/gpu_toolchain.hpp"

namespace variate::runtime::hip {

/// The targets `hip` and `amdgcn`, and code objects.
const GpuToolchain& toolchain();

/// The architecture whose code a GPU should load. `device` is its name with the features that it
/// runs under, as in "gfx90a:sramecc+:xnack-". Throws an Error if there is no such code.
std::string architecture_for(const std::string& device);

}  // namespace variate::runtime::hip
