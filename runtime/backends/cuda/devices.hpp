#pragma once

#include <span>
#include <string>

#include "variate/runtime/backends/cuda/driver.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::runtime::cuda {

/// At least one: throws an Error that says what is missing if there is none.
int device_count();

/// Opens no context. Throws an Error if kernels cannot be compiled for the device.
void describe_device(int index, DeviceInfo& info);

/// The newest of the `known` architectures whose cubins run on a GPU of this compute capability,
/// or an empty string. Capabilities are written as NVRTC writes them: 86 for 8.6.
std::string choose_architecture(int capability, std::span<const int> known);

/// That choice, for the first NVRTC that suits the GPU and a driver for that version of CUDA. That
/// NVRTC compiles for it from then on. Throws an Error that says why none suits.
std::string compiled_architecture(int capability, int driver_major);

/// That choice, among the bundles in use. Throws an Error if there is none.
std::string bundled_architecture(int capability);

}  // namespace variate::runtime::cuda
