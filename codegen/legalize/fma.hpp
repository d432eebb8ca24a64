#pragma once

#include "variate/ir/front/value.hpp"

namespace variate::codegen {

/// a * b + c with one rounding, from f64 multiplies and adds.
Value<float> fma_through_f64(Value<float> a, Value<float> b, Value<float> c);

}  // namespace variate::codegen
