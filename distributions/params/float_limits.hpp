#pragma once

#include <limits>

#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/value.hpp"

namespace variate {

// Some devices flush subnormals and others keep them, so samplers neither read nor produce any.

/// A parameter of smaller magnitude is read as 0. Half of this is still a normal number.
template <std::floating_point Real>
inline constexpr Real least_kept = 2 * std::numeric_limits<Real>::min();

/// Flushes a subnormal x to 0, so that all devices agree. It flushes the least normal number too,
/// since devices disagree about a result that only rounds up to it.
template <std::floating_point Real>
Value<Real> flush_tiny(Value<Real> x) {
  return differentiated_as(select(abs(x) <= std::numeric_limits<Real>::min(), 0, x),
                           [&] { return x; });
}

/// loc + scale * z, never subnormal, for a z that is 0 or at least 2^-34 in magnitude. It costs one
/// more addition, where `flush_tiny` costs three operations.
template <std::floating_point Real>
Value<Real> shift_and_scale(Value<Real> z, Value<Real> loc, Value<Real> scale) {
  // Only a tiny scale leaves subnormal bits, and adding the bias rounds them off.
  constexpr Real needed =
      std::numeric_limits<Real>::min() * 8 / std::numeric_limits<Real>::epsilon();
  const Value<Real> bias =
      select(continuous(scale > 0 && scale < 0x1p-40), Value<Real>(needed), 0).named("bias");
  return fma(z, scale, loc + bias) - bias;
}

}  // namespace variate
