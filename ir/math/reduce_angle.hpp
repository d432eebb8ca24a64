#pragma once

#include "variate/ir/front/value.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::ir {

/// An angle as quadrant * pi / 2 + rest.
template <class Real>
struct ReducedAngle {
  /// Only the low two bits count.
  Value<BitsOf<Real>> quadrant;
  /// At most a little over pi / 4 in magnitude, and good to about an ulp however small it is.
  Value<Real> rest;
};

/// For every finite x. Defined for float and double.
template <class Real>
ReducedAngle<Real> reduce_angle(Value<Real> x);

}  // namespace variate::ir
