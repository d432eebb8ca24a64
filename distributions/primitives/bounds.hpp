#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/params/dtype_limits.hpp"

namespace variate {

// What keeps real values finite, normal and inside their support, also after they are rounded to
// the dtype. Each template is defined for float and double.

/// The Real that comes before x, with the subnormals left out.
template <class Real>
Value<Real> next_below(Value<Real> x);

/// The greatest value of f16 or bf16 that is not above x, in that dtype.
template <class Real>
AnyValue round_down(DType dtype, Value<Real> x);

/// The values of a dtype from `least` to `most`.
template <class Real>
struct Bounds {
  Value<Real> least;
  Value<Real> most;

  Value<Real> keep(Value<Real> x) const { return min(max(x, least), most); }
};

/// Its finite values in [low, high]. If there is none, the one above them.
template <class Real>
Bounds<Real> bounds_in(DType dtype, Value<Real> low, Value<Real> high);
template <class Real>
Bounds<Real> bounds_in(DType dtype, const Param& low, const Param& high);

/// Throws an InputError unless low <= high, and the dtype has a value between them if they differ.
void require_interval(DType dtype, std::string_view low_name, Number low,
                      std::string_view high_name, Number high);

/// For values all over an interval. The centre is the magnitude of its farther end.
Spread spread_between(Number low, Number high);

/// Whether `require_interval` takes them.
template <class Real>
Value<bool> is_interval(DType dtype, const Param& low, const Param& high);

/// x, or the dtype's nearest finite value.
template <class Real>
Value<Real> keep_finite(DType dtype, Value<Real> x);

/// x, or the dtype's nearest finite value that is above 0 and not subnormal.
template <class Real>
Value<Real> keep_positive(DType dtype, Value<Real> x);

/// x * scale for a positive x: never subnormal, and 0 only if the scale is.
template <class Real>
Value<Real> scale_positive(DType dtype, Value<Real> x, Value<Real> scale);

/// A tail may be too heavy for every value to fit. Up to about this share of them may stop at the
/// dtype's greatest value.
inline constexpr Number stopped_share = 1e-3L;
/// What a kernel allows beyond that, so that its rounding never marks what the host takes.
inline constexpr Number kernel_slack = 1.00001L;

/// Throws an InputError that names a wider dtype, if values may reach beyond this one. For a heavy
/// tail, `extreme` is what all but that share of them are within.
void require_reach(DType dtype, Number extreme);

/// A little below the least shape whose `likely` value the dtype holds, for `is_valid`. That value
/// must fall as the shape grows.
double least_shape(DType dtype, Number (*likely)(Number shape));

/// As `require_reach`, for loc + scale * z with z within `reach`.
void require_scaled_reach(DType dtype, const Param& loc, const Param& scale, Number reach);

/// Throws an InputError if a shape is finite, but too large for the Real of `dtype`.
void require_shape(DType dtype, std::string_view name, Number shape);

/// Adding it to 1 changes no Real.
inline constexpr double tiny_shape = 0x1p-65;

/// Among shapes that are all tiny only the ratios count, so where one might underflow they are
/// multiplied by a power of two. Returns whether they were.
bool lift_tiny_shapes(std::span<double> shapes);

/// Whether a parameter is above 0, and yet so small that it is read as 0.
template <class Real>
Value<bool> vanishes(const Param& param) {
  return param.as<Real>() == 0 && param.ceiling<Real>() > 0;
}

template <class Real>
inline constexpr Real greatest_shape = std::numeric_limits<Real>::max() / 4;

/// Whether `require_shape` takes it.
template <class Real>
Value<bool> is_shape(Value<Real> shape) {
  return shape <= greatest_shape<Real> || shape > std::numeric_limits<Real>::max();
}

/// The nearest shape that a sampler can compute with, which for 0 and infinity gives the limit.
template <class Real>
Value<Real> as_shape(Value<Real> shape) {
  return min(max(shape, least_kept<Real>), greatest_shape<Real>);
}

}  // namespace variate
