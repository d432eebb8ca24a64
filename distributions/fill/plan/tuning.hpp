#pragma once

#include <compare>

namespace variate {

/// How a fill is laid over a device. It changes speed, and never a value. 0 means the default for
/// the device and the distribution. An engine that is not counter-based may round it.
struct Tuning {
  /// Values that an invocation makes and stores together: 1 to 16.
  int line_size = 0;
  /// A multiple of the line size.
  int values_per_thread = 0;
  /// How many lines each turn of an invocation's loop makes.
  int unroll = 0;
  int workgroup_size = 0;

  auto operator<=>(const Tuning&) const = default;
};

namespace sampling {

inline constexpr int max_values_per_thread = 1 << 16;

/// `asked`, with what fits it of `usual` in place of its zeros. Throws an InputError if it is
/// impossible.
Tuning complete_tuning(Tuning asked, Tuning usual);

}  // namespace sampling
}  // namespace variate
