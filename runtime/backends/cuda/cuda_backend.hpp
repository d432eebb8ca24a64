#pragma once

#include "variate/runtime/core/backend.hpp"

namespace variate::runtime {

std::vector<DeviceInfo> list_cuda();
std::shared_ptr<Backend> open_cuda(int index, const DeviceOptions& options);

/// An id of this thread's current context, or 0 if it has none. Unlike a handle, it is never
/// reused.
u64 current_cuda_context();

/// Opens a GPU in this thread's context if that belongs to the GPU, and otherwise in its primary
/// one.
Device open_cuda_in_current_context(int ordinal);

}  // namespace variate::runtime
