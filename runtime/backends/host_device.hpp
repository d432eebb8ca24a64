#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

enum class Platform : u8 { cpu, cuda, hip };

/// The device that a host program's memory on that platform and GPU belongs to. On CUDA it works in
/// this thread's current context if that belongs to the GPU, and otherwise in the primary one. A
/// device in another context than the primary one can be used only while that context is current.
Device host_device(Platform platform, int ordinal = 0);

}  // namespace variate::runtime
