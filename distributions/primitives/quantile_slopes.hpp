#pragma once

#include "variate/ir/front/value.hpp"

namespace variate::sampling {

// A sampler that rejects is not a smooth function of its words. So its value is differentiated as
// the quantile that it is: -(dF / dparameter) / density, for the CDF F. See Figurnov, Mohamed and
// Mnih, "Implicit reparameterization gradients" (2018). Each function is defined for float and
// double, and returns its first argument with those slopes.

/// The logarithm of a standard gamma variate.
template <class Real>
Value<Real> as_log_gamma(Value<Real> log_x, Value<Real> shape);

/// Not the value, but its slope.
template <class Real>
Value<Real> slope_of_log_gamma(Value<Real> log_x, Value<Real> shape);

/// The logarithm of the ratio of two gamma variates, each over its mean.
template <class Real>
Value<Real> as_log_ratio(Value<Real> log_ratio, Value<Real> upper_shape, Value<Real> lower_shape);

/// An angle from -pi to pi, from a von Mises distribution around 0.
template <class Real>
Value<Real> as_vonmises(Value<Real> angle, Value<Real> kappa);

}  // namespace variate::sampling
