#pragma once

#include "variate/ir/front/line.hpp"

/// 64-bit integer arithmetic from 32-bit operations. Each function means what the IR's operation of
/// that name does. Where the sign matters, `dtype` is i64 or u64.
namespace variate::codegen::pair {

using Word = Value<u32>;
/// The low word, then the high one.
using Pair = Line<u32>;

Pair constant(u64 bits);

Pair add(const Pair& a, const Pair& b);
Pair sub(const Pair& a, const Pair& b);
Pair neg(const Pair& a);
Pair abs(DType dtype, const Pair& a);
Pair mul(const Pair& a, const Pair& b);
Pair mul_hi(DType dtype, const Pair& a, const Pair& b);
Pair div(DType dtype, const Pair& a, const Pair& b);
Pair rem(DType dtype, const Pair& a, const Pair& b);

Pair shl(const Pair& a, Word count);
Pair shr(DType dtype, const Pair& a, Word count);
Word leading_zeros(const Pair& a);

Value<bool> equal(const Pair& a, const Pair& b);
Value<bool> less(DType dtype, const Pair& a, const Pair& b);
/// One select of whole pairs.
Pair choose(Value<bool> condition, const Pair& if_true, const Pair& if_false);

Value<float> to_f32(DType dtype, const Pair& a);
Pair from_f32(DType dtype, Value<float> x);

}  // namespace variate::codegen::pair
