#pragma once

#include "variate/ir/front/value.hpp"
#include "variate/ir/math/float_format.hpp"

namespace variate::ir {

/// The bits of |x|.
template <class Real>
Value<BitsOf<Real>> magnitude_of(Value<Real> x) {
  return (bit_cast<BitsOf<Real>>(x) & ~FloatFormat<Real>::sign).named("magnitude");
}

/// An odd function of x, given its bits for |x|. It is NaN where |x| is beyond the bits `last`.
template <class Real>
Value<Real> with_sign_of(Value<Real> x, Value<BitsOf<Real>> of_magnitude,
                         BitsOf<Real> last = FloatFormat<Real>::infinity) {
  using Format = FloatFormat<Real>;
  const auto of_number = of_magnitude | (bit_cast<BitsOf<Real>>(x) & Format::sign);
  return bit_cast<Real>(select(magnitude_of(x) > last, Format::quiet_nan, of_number));
}

}  // namespace variate::ir
