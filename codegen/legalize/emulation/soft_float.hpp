#pragma once

#include "variate/ir/front/value.hpp"

namespace variate::codegen {

// Correctly rounded operations on f32 and f64, over the whole range, with subnormals kept. They
// compute in integers as wide as the float.

template <class Real>
Value<Real> soft_fma(Value<Real> a, Value<Real> b, Value<Real> c);

/// The same result from f64 multiplies and adds, in a tenth of the code.
Value<float> fma_through_f64(Value<float> a, Value<float> b, Value<float> c);

/// In f32, these two start from the device's own answer for operands in [1, 4). It may be this
/// many units of the last place off, which is more than Vulkan and WebGPU allow.
inline constexpr int max_estimate_error = 7;

template <class Real>
Value<Real> soft_divide(Value<Real> a, Value<Real> b);

template <class Real>
Value<Real> soft_sqrt(Value<Real> x);

/// From an integer of 32 or 64 bits.
template <class Real>
Value<Real> soft_from_integer(AnyValue integer);

}  // namespace variate::codegen
