#pragma once

// Constraints that several distributions share.

#include <string>

#include "variate/distributions/model/constraints.hpp"
#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/double_float.hpp"

namespace variate::sampling {

/// Requires the dtype to hold loc + scale * z, for any z within `reach` of 0.
void require_scaled_reach(const AnyConstraints& constraints, const Param& loc, const Param& scale,
                          double reach);

/// A tail may be too heavy for every value to fit. Up to about this share of the values may be
/// clamped to the dtype's greatest.
inline constexpr double stopped_share = 1e-3;
/// Room for rounding, so that a bound which is exactly met is not refused.
inline constexpr double rounding_slack = 1.00001;

/// `holds` says that no more than that share is beyond the dtype.
void require_light_tail(const AnyConstraints& constraints, Value<bool> holds);

/// The least shape, rounded down a little, at which the dtype holds `likely(shape)`: the value that
/// only `stopped_share` of the samples exceed. That must fall as the shape grows.
double least_shape(DType dtype, Number (*likely)(Number shape));

/// `holds` says that the sampler can compute with the parameter of that name.
void require_computable(const AnyConstraints& constraints, const std::string& name,
                        Value<bool> holds);

template <class Real>
void require_shape(const Constraints<Real>& constraints, const std::string& name,
                   const Param& shape) {
  require_computable(constraints, name, shape.as<Real>() <= greatest_shape<Real>);
}

template <class Real>
void require_shape_or_infinity(const Constraints<Real>& constraints, const std::string& name,
                               const Param& shape) {
  // Without f64, a kernel cannot tell an infinity from a number that overflowed.
  const Value<bool> is_infinite = constraints.is_on_host()
                                      ? shape.as<double>() > std::numeric_limits<double>::max()
                                      : shape.as<Real>() > std::numeric_limits<Real>::max();
  require_computable(constraints, name, shape.as<Real>() <= greatest_shape<Real> || is_infinite);
}

/// Whether a < b. The host compares them exactly, and a kernel in twice the precision of Real.
template <class Real>
Value<bool> is_below(const Constraints<Real>& constraints, const Param& a, const Param& b) {
  if (std::same_as<Real, float> && constraints.is_on_host()) {
    return is_below(Constraints<double>(constraints), a, b);
  }
  const auto of = [](const Param& bound) {
    const Value<Real> head = bound.as<Real>();
    return DoubleFloat<Real>{head, select(head == 0, 0, bound.lifted_rest<Real>())};
  };
  return of(a) < of(b);
}

/// The bounds are in order, and if they differ the dtype has a value between them.
template <class Real>
void require_interval(const Constraints<Real>& constraints, const std::string& low_name,
                      const Param& low, const std::string& high_name, const Param& high) {
  const std::string start = "{" + low_name + "}";
  const std::string end = "{" + high_name + "}";
  constraints.require(
      !is_below(constraints, high, low),
      high_name + " (" + end + ") is below " + low_name + " (" + start + "); swap them");
  const Value<Real> above = high.ceiling<Real>();
  const Value<Real> least = bounds_in(constraints.dtype(), low.ceiling<Real>(), above).least;
  Value<bool> has_value = least < above;
  if (constraints.is_on_host()) {
    // Samplers yield no subnormal, but one between the bounds counts, as it does in a tensor.
    const auto step = static_cast<double>(ceiling_in(constraints.dtype(), 0x1p-1074));
    const Value<double> subnormal = -floor(-low.as<double>() / step) * step;
    has_value = has_value || (low.as<Real>() == 0 && subnormal < high.as<double>());
  }
  constraints.require_of_dtype(has_value || !is_below(constraints, low, high),
                               "no {dtype} lies in [" + start + ", " + end + ")");
}

/// The spread of values that cover an interval. Its centre is the magnitude of the farther end.
Spread spread_between(Number low, Number high);

/// `holds` says that the dtype holds every count that the sampler may give.
void require_counts(const AnyConstraints& constraints, Value<bool> holds);

/// What a Poisson or a binomial count exceeds with a probability below e^-45, or 3e-20, by
/// Bernstein's inequality. Rarer counts need no room in the dtype.
template <class Real>
Value<Real> count_reach(Value<Real> mean, Value<Real> variance) {
  constexpr double log_rarity = 45;
  constexpr double third = log_rarity / 3;
  return mean + third + sqrt(third * third + 2 * log_rarity * variance);
}

/// Whether the dtype holds `count_reach`. Near its end, a mean needs all its digits.
template <class Real>
Value<bool> holds_count_reach(DType dtype, const DoubleFloat<Real>& mean, Value<Real> variance) {
  const auto end = DoubleFloat<Real>::of(greatest_whole(dtype) + 1);
  // The factor leaves room for rounding.
  const Value<Real> margin = 0.999 * count_reach(Value<Real>(0), variance);
  return (end.head - mean.head) + (end.rest - mean.rest) > margin;
}

}  // namespace variate::sampling
