#pragma once

#include "variate/distributions/params/float_limits.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {

// The inverse CDF of a standard normal between two bounds. A value with the share p of the mass
// between it and the nearer end is found in one of three ways:
//  - Close to that end, as an offset from it by a series. That covers all of a narrow interval.
//  - If the interval is far from 0, as an offset from its inner bound, by `far_offset`.
//  - Otherwise by `normal_quantile`.
// Each template is defined for float and double.

/// How far the nearer bound may be from the mean, in standard deviations.
inline constexpr double farthest_bound = 0x1p60;

/// One end of the interval.
template <class Real>
struct End {
  /// The normal's tail beyond the value holds `beyond + slope * p`. In a far interval, that is a
  /// share of the tail beyond the inner bound.
  Value<Real> beyond;
  Value<Real> slope;
  /// 1 if that is the lower tail, and -1 if the upper.
  Value<Real> sign;

  /// The series holds below this p.
  Value<Real> series_end;
  /// The bound, counted positive if the density falls from it into the interval.
  Value<Real> place;
  /// The length, in units, that would hold the interval's mass at the bound's density.
  Value<Real> length;
};

/// Everything that depends on the bounds alone.
template <class Real>
struct Truncation {
  End<Real> lower;
  End<Real> upper;
  Value<bool> is_narrow;
  /// The width if it is narrow, and otherwise 1.
  Value<Real> unit;

  Value<bool> is_far;
  /// Whether the middle is above 0, which makes the lower bound the inner one.
  Value<bool> is_above;
  /// The inner bound's distance from 0, and the tail beyond that over the density there.
  Value<Real> distance;
  Value<Real> mills_ratio;
};

/// The width is given apart, since it may be much more precise than the bounds' difference.
template <class Real>
Truncation<Real> truncation_to(Value<Real> low, Value<Real> high, Value<Real> width);

/// The offset from the inner bound that has the share `beyond` of that bound's tail beyond it.
template <class Real>
Value<Real> far_offset(const Truncation<Real>& truncation, Value<Real> beyond);

/// The offset from a bound at `place`, over what it would be at a constant density: `flat_offset`.
template <class Real>
Value<Real> series_factor(Value<Real> place, Value<Real> flat_offset);

/// One value, in standard deviations.
template <class Real>
struct TruncatedValue {
  Value<Real> z;
  /// Its distances from the bounds, and the shares of the mass on each side of it.
  Value<Real> to_low;
  Value<Real> to_high;
  Value<Real> below;
  Value<Real> above;
  /// As `far_offset` takes it.
  Value<Real> beyond;
};

/// The value's derivatives by the lower bound, the upper bound, the mean and the deviation.
template <class Real>
Line<Real> truncation_slopes(const Truncation<Real>& truncation, Value<Real> width,
                             const TruncatedValue<Real>& value);

}  // namespace variate::sampling
