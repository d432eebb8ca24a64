#pragma once

#include <span>
#include <string>

#include "variate/runtime/compile/toolchain/gpu_toolchain.hpp"

namespace variate::runtime::cuda {

/// The targets `cuda` and `ptx`, and cubins.
const GpuToolchain& toolchain();

/// The newest of the `known` architectures whose cubins run on a GPU of this compute capability,
/// or an empty string. Capabilities are written as NVRTC writes them: 86 for 8.6.
std::string choose_architecture(int capability, std::span<const int> known);

/// The architecture whose code that GPU should load, under a driver for that major version of CUDA.
/// The first NVRTC that suits both then compiles for it. Throws an Error if there is no such code.
std::string architecture_for(int capability, int driver_major);

}  // namespace variate::runtime::cuda
