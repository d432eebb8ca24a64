#pragma once

#include <dlpack/dlpack.h>

#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/core/tensor.hpp"

/// Declared here too, since a dlpack.h before 1.0 lacks it.
struct DLManagedTensorVersioned;

/// Views of a host's tensors. Nothing here copies, waits, or allocates once it is warm. The memory
/// stays the host's, and must outlive the work on it: on the CPU, work as a Guest or synchronize.
namespace variate::dlpack {

/// Throws an InputError for a type that Variate lacks.
DType dtype_of(DLDataType type);
DLDataType type_of(DType dtype);

/// Pinned memory is the CPU's, and managed memory the GPU's. On CUDA the device works in this
/// thread's current context if that is of this GPU, and otherwise in the primary one. For kDLVulkan
/// it is the device of the VulkanGuest with that id.
Device device_of(DLDevice place);

/// Throws an InputError unless it is well formed, and its memory is where it says.
AnyTensor borrow(const DLTensor& tensor);
/// The same on a device that the caller has chosen, which must be able to reach it.
AnyTensor borrow(const DLTensor& tensor, const Device& device);

/// Also refuses one that is read-only, a copy, or not of version 1. It does not call the deleter.
AnyTensor borrow_output(const DLManagedTensorVersioned* managed);

/// Its device, dtype, shape and strides, over no memory: enough to prepare a fill, but not to run
/// it.
AnyTensor outline(const DLTensor& tensor);

}  // namespace variate::dlpack
