#pragma once

#include "variate/ir/front/value.hpp"

namespace variate {

/// The type of the random word that a Real is made from.
template <std::floating_point Real>
using WordOf = std::conditional_t<sizeof(Real) == 4, u32, u64>;

/// These three convert between a u64 and its 32-bit halves.
inline Value<u32> low_half(Value<u64> x) {
  return cast<u32>(x);
}
inline Value<u32> high_half(Value<u64> x) {
  return cast<u32>(x >> 32);
}

inline Value<u64> join_halves(Value<u32> low, Value<u32> high) {
  return cast<u64>(low) | (cast<u64>(high) << 32);
}

}  // namespace variate
