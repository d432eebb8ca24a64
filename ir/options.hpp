#pragma once

#include "variate/ir/type.hpp"

namespace variate {

enum class Math : u8 {
  /// Only operations that IEEE 754 defines to the bit, so every device gives the same result.
  exact,
  /// A device may use its own approximations, and last bits may differ between devices.
  fast,
};

/// What a kernel may do with one of its parameters. All but `scalar` are buffers.
enum class Access : u8 { scalar, read, write, read_write };

/// Marks an f32 library function that fast math may replace with the device's own.
enum class Native : u8 { none, log, exp, sin, cos };

inline constexpr int max_workgroup_size = 1024;

}  // namespace variate
