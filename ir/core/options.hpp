#pragma once

#include "variate/ir/core/type.hpp"

namespace variate {

/// How exactly a kernel computes with floats.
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

/// An atomic update of one element. It is relaxed, so it orders no other access.
enum class Atomic : u8 { add, min, max, bit_and, bit_or, bit_xor, exchange, compare_exchange };

/// An axis of a launch or of a workgroup.
enum class Axis : u8 { x, y, z };

/// The size of a grid or a workgroup. x runs fastest.
struct Extent {
  Extent(u64 along_x) : x(along_x), axes(1) {}
  Extent(u64 along_x, u64 along_y) : x(along_x), y(along_y), axes(2) {}
  Extent(u64 along_x, u64 along_y, u64 along_z) : x(along_x), y(along_y), z(along_z), axes(3) {}

  u64 along(Axis axis) const {
    if (axis == Axis::x) {
      return x;
    }
    return axis == Axis::y ? y : z;
  }

  u64 x;
  u64 y = 1;
  u64 z = 1;
  /// How many of the three were given.
  int axes;
};

/// The most invocations that a workgroup can have.
inline constexpr int max_workgroup_size = 1024;
/// The most invocations that a Subgroup can have.
inline constexpr int max_subgroup_width = 32;
/// The most shared memory that a workgroup can have. Some devices allow less.
inline constexpr int max_shared_bytes = 48 << 10;

/// A range of consecutive rows of a Table.
struct TableRows {
  u32 first = 0;
  u32 count = 0;

  bool operator==(const TableRows&) const = default;
};

}  // namespace variate
