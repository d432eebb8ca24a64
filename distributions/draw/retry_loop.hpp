#pragma once

#include <functional>

#include "variate/distributions/model/draws.hpp"

namespace variate::sampling {

/// After this many attempts an element gets a marker. A sampler that accepts one in a hundred gets
/// this far once in 10^71 elements, so the limit only stops one that never accepts.
inline constexpr u32 most_attempts = 1U << 14;

/// The callbacks of a retry loop that several elements share. `place` numbers the elements.
///
/// With a loop for each element, the lanes of a warp or a vector would wait for a retry at most
/// elements. In a shared loop they go round only as often as the unluckiest lane needs in total.
struct Retries {
  /// Attempts count from 1.
  std::function<Attempt(Value<u32> place, Value<u32> attempt)> make;
  /// Receives every attempt's value. Only the last for each place counts.
  std::function<void(Value<u32> place, AnyValue value, Value<bool> is_last)> keep;
};

/// Retries each place whose bit is set in `rejected`, a u32 or a u64, until it is accepted. Returns
/// whether it gave up on one, whose value is then a marker.
template <class Bits>
Value<bool> retry_rejected(Value<Bits> rejected, const Retries& retries);

}  // namespace variate::sampling
