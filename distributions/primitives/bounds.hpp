#pragma once

// Helpers that keep real values finite, normal and inside their support, even after rounding to the
// dtype.

#include "variate/distributions/keys/words.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/distributions/params/float_limits.hpp"
#include "variate/distributions/params/param.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::sampling {

/// The Real that comes before x, with the subnormals left out.
template <class Real>
Value<Real> next_below(Value<Real> x) {
  const auto bits = bit_cast<WordOf<Real>>(x);
  const Value<Real> below = bit_cast<Real>(select(x > 0, bits - 1, bits + 1)).named("neighbour");
  return select(x == 0, -least_kept<Real>, select(x == least_kept<Real>, 0, below)).named("below");
}

/// The greatest value of f16 or bf16 that is not above x, in that dtype.
template <class Real>
AnyValue round_down(DType dtype, Value<Real> x) {
  const AnyValue nearest = cast(dtype, x);
  const Value<u16> bits = bit_cast<u16>(nearest);
  const Value<u16> below = select(x > 0, bits - 1, bits + 1);
  return bit_cast(dtype, select(cast<Real>(nearest) > x, below, bits));
}

/// x rounded down to the dtype, and cut to its finite range.
template <class Real>
Value<Real> floor_in(DType dtype, Value<Real> x) {
  // Clamp the bits, since x may be infinite.
  using Format = ir::FloatFormat<Real>;
  const auto bits = bit_cast<WordOf<Real>>(x);
  const auto most = Format::encode(static_cast<Real>(greatest(dtype)));
  const Value<Real> finite =
      bit_cast<Real>(min(bits & ~Format::sign, most) | (bits & Format::sign));
  return is_half(dtype) ? cast<Real>(round_down(dtype, finite)) : finite;
}

/// The values of a dtype from `least` to `most`.
template <class Real>
struct Bounds {
  Value<Real> least;
  Value<Real> most;

  Value<Real> keep(Value<Real> x) const {
    return differentiated_as(min(max(x, least), most), [&] { return x; });
  }
};

/// The dtype's finite values in [low, high]. If there is none, the one above them.
template <class Real>
Bounds<Real> bounds_in(DType dtype, Value<Real> low, Value<Real> high) {
  const Value<Real> least = (0 - floor_in(dtype, -low)).named("least");
  return {least, max(floor_in(dtype, high), least).named("most")};
}

template <class Real>
Bounds<Real> bounds_in(DType dtype, const Param& low, const Param& high) {
  const Value<Real> end = high.as<Real>();
  const Value<bool> rose = end != 0 && high.lifted_rest<Real>() < 0;
  return bounds_in(dtype, low.ceiling<Real>(), select(rose, next_below(end), end));
}

/// Clamps x to the dtype's finite range.
template <class Real>
Value<Real> keep_finite(DType dtype, Value<Real> x) {
  const auto most = static_cast<Real>(greatest(dtype));
  return min(max(x, -most), most);
}

/// Clamps x to the dtype's positive, finite values that are not subnormal.
template <class Real>
Value<Real> keep_positive(DType dtype, Value<Real> x) {
  return min(max(x, least_positive(dtype)), greatest(dtype));
}

/// x * scale for a positive x: never subnormal, and 0 only if the scale is.
template <class Real>
Value<Real> scale_positive(DType dtype, Value<Real> x, Value<Real> scale) {
  const Value<Real> least =
      select(continuous(scale == 0), 0, Value<Real>(least_positive(dtype))).named("least");
  // Adding `least` saves an operation, and is lost in the rounding. That of f16 is too large.
  return dtype == DType::f16 ? max(x * scale, least) : fma(x, scale, least);
}

template <class Real>
inline constexpr Real greatest_shape = std::numeric_limits<Real>::max() / 4;

/// Clamps a shape to what a sampler can compute with. That gives the limits at 0 and infinity too.
template <class Real>
Value<Real> as_shape(Value<Real> shape) {
  return min(max(shape, least_kept<Real>), greatest_shape<Real>);
}

}  // namespace variate::sampling
