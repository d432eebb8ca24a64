#pragma once

#include <dlpack/dlpack.h>

#include "variate/runtime/guest.hpp"
#include "variate/runtime/tensor.hpp"

/// Declared here too, since a dlpack.h before 1.0 lacks it.
struct DLManagedTensorVersioned;

/// Views of a host's tensors. Nothing here copies, waits, or allocates once it is warm. The memory
/// stays the host's, and must outlive the work on it: on the CPU, work as a Guest or synchronize.
namespace variate::dlpack {

/// DLPACK_FLAG_BITMASK_READ_ONLY and DLPACK_FLAG_BITMASK_IS_COPIED.
inline constexpr u64 read_only = 1;
inline constexpr u64 is_copied = 2;

/// Throws an InputError for a type that Variate lacks.
DType dtype_of(DLDataType type);
DLDataType type_of(DType dtype);

/// The `host_device` for that memory. Pinned memory is the CPU's, and managed memory the GPU's.
/// For kDLVulkan it is the device of the VulkanGuest with that id.
Device device_of(DLDevice place);

/// Throws an InputError unless it is well formed, and its memory is where it says.
AnyTensor borrow(const DLTensor& tensor);
/// The same on a device that the caller has chosen, which must be able to reach it.
AnyTensor borrow(const DLTensor& tensor, const Device& device);

/// Its device, dtype, shape and strides, over no memory: enough to prepare a fill, but not to run
/// it.
AnyTensor outline(const DLTensor& tensor);

struct Contents {
  const DLTensor& tensor;
  u64 flags;
};

/// Throws an InputError unless its major version is 1. It does not call the deleter.
Contents unwrap(const DLManagedTensorVersioned* managed);

/// Throws an InputError if, by these flags, a fill must not write or would be lost.
void check_writable(u64 flags);

}  // namespace variate::dlpack
