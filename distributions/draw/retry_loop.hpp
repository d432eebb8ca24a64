#pragma once

#include <functional>

#include "variate/distributions/model/draws.hpp"

namespace variate::sampling {

/// After this many, an element gets a marker. A sampler that accepts one attempt in a hundred comes
/// so far once in 10^71 elements, so it is only for one that never accepts.
inline constexpr u32 most_attempts = 1U << 14;

/// Elements that share one loop of retries, each with its place among them.
///
/// Rejections are rare, so the lanes of a warp or a vector then go round a few times for all of
/// them, where a loop for each element would make them go round for most elements. The more share a
/// loop, the less the lanes wait for the unluckiest.
struct Retries {
  /// Attempts count from 1.
  std::function<Attempt(Value<u32> place, Value<u32> attempt)> make;
  /// Is given every attempt's value. A place's last is the one that counts.
  std::function<void(Value<u32> place, AnyValue value, Value<bool> is_last)> keep;
};

/// Retries each place whose bit is set in `rejected`, a u32 or a u64, until it is accepted. Returns
/// whether it gave up on one, whose value is then a marker.
template <class Bits>
Value<bool> retry_rejected(Value<Bits> rejected, const Retries& retries);

}  // namespace variate::sampling
