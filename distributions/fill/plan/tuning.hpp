#pragma once

#include <compare>

namespace variate {

/// How a fill's work is divided on a device. It changes speed, and never a value. 0 means the
/// default for the device and the distribution. An engine that is not counter-based may round it.
struct Tuning {
  /// How many values an invocation computes and stores together: 1 to 16.
  int line_size = 0;
  /// How many values an invocation computes in all: a multiple of the line size.
  int values_per_thread = 0;
  /// How many lines each iteration of an invocation's loop computes.
  int unroll = 0;
  int workgroup_size = 0;

  auto operator<=>(const Tuning&) const = default;
};

namespace sampling {

inline constexpr int max_values_per_thread = 1 << 16;

/// Replaces the zeros of `asked` with values near those of `usual`. Throws an InputError if the
/// result is impossible.
Tuning complete_tuning(Tuning asked, Tuning usual);

}  // namespace sampling
}  // namespace variate
