#pragma once

#include "variate/runtime/core/device.hpp"

namespace variate::runtime {

/// Asked to borrow this many bytes, a back end takes half of its address space from the handle on,
/// unchecked. A host's memory is then a slice of that, which costs nothing to make.
inline constexpr u64 address_space_bytes = (u64{1} << 63) - 16;

/// Like `Device::borrow`, but it allocates nothing, and does not wait when it is dropped. It takes
/// a device address on every GPU, and does not check it. Only the CPU takes an address that is not
/// a multiple of the element's size.
AnyBuffer buffer_at(const Device& device, u64 address, DType dtype, u64 size);

}  // namespace variate::runtime
