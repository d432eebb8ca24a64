#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

enum class Platform : u8 { cpu, cuda, hip };

/// The device that the host's memory there belongs to. On CUDA it works in this thread's current
/// context if that is of this GPU, and otherwise in the primary one. A device in any other than the
/// primary context can be used only while its context is current.
Device host_device(Platform platform, int ordinal = 0);

}  // namespace variate::runtime
