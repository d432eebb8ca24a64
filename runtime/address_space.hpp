#pragma once

#include "variate/runtime/backend.hpp"

namespace variate::runtime {

/// Asked to borrow this many bytes, a back end takes its whole address space from the handle on,
/// unchecked. A host's memory is then a slice of that, which costs nothing to make.
inline constexpr u64 address_space_bytes = (u64{1} << 63) - 16;

const Backend& backend_of(const Device& device);

}  // namespace variate::runtime
