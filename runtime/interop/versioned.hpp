#pragma once

#include "variate/runtime/interop/dlpack.hpp"

namespace variate::dlpack {

/// DLPACK_FLAG_BITMASK_READ_ONLY and DLPACK_FLAG_BITMASK_IS_COPIED.
inline constexpr u64 read_only = 1;
inline constexpr u64 is_copied = 2;

struct Contents {
  const DLTensor& tensor;
  u64 flags;
};

/// Throws an InputError unless its major version is 1. It does not call the deleter.
Contents unwrap(const DLManagedTensorVersioned* managed);

/// Throws an InputError if the flags say that the tensor is read-only or a copy.
void check_writable(u64 flags);

}  // namespace variate::dlpack
