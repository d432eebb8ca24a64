#pragma once

#include <dlpack/dlpack.h>

#include "variate/runtime/core/guest.hpp"
#include "variate/runtime/core/tensor.hpp"

/// Declared here too, since a dlpack.h before 1.0 lacks it.
struct DLManagedTensorVersioned;

/// Views of a host program's DLPack tensors. Nothing here copies or waits, and only the first calls
/// allocate. The host keeps owning the memory, which must outlive the work on it. On the CPU, make
/// sure of that by working in a Guest or by synchronizing.
namespace variate::dlpack {

/// Converts DLPack's type to ours. Throws an InputError for a type that Variate lacks.
DType dtype_of(DLDataType type);
/// Converts our type to DLPack's.
DLDataType type_of(DType dtype);

/// The device for tensors at that place. Pinned memory belongs to the CPU, and managed memory to
/// the GPU. On CUDA the device works in this thread's current context if that belongs to the GPU,
/// and otherwise in the primary one. For kDLVulkan it is the device of the VulkanGuest with that
/// id.
Device device_of(DLDevice place);

/// A view of the tensor. Throws an InputError if it is malformed, or its memory is not on its
/// device.
AnyTensor borrow(const DLTensor& tensor);
/// The same on a device that the caller has chosen, which must be able to reach it.
AnyTensor borrow(const DLTensor& tensor, const Device& device);

/// A view of a tensor to write to. It also refuses a tensor that is read-only, is a copy, or is not
/// of DLPack version 1. It does not call the deleter.
AnyTensor borrow_output(const DLManagedTensorVersioned* managed);

/// A tensor with the same device, dtype, shape and strides, but no memory. That is enough to
/// prepare a fill, but not to run it.
AnyTensor outline(const DLTensor& tensor);

}  // namespace variate::dlpack
