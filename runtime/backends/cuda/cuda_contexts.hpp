#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime::cuda {

/// Unlike a context's handle, it is never used again. 0 if no context is current.
u64 current_context_id();

/// The GPU in this thread's context if that is of this GPU, and otherwise in its primary one.
Device open_in_current_context(int ordinal);

}  // namespace variate::runtime::cuda
