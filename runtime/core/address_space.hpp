#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

/// A back end that is asked to borrow exactly this many bytes returns unchecked memory that spans
/// half of its address space. A host program's tensor is then a slice of it, which needs no
/// allocation.
inline constexpr u64 address_space_bytes = (u64{1} << 63) - 16;

/// Like `Device::borrow`, but it allocates nothing, and does not wait when it is dropped. It takes
/// a device address on every GPU, and does not check it. Only the CPU takes an address that is not
/// a multiple of the element's size.
AnyBuffer buffer_at(const Device& device, u64 address, DType dtype, u64 size);

}  // namespace variate::runtime
