#include "variate/codegen/legalize/fma.hpp"

#include "variate/ir/front/function.hpp"

namespace variate::codegen {
namespace {

/// x + y, cut toward zero, with its last bit set if anything was cut. Rounding that to a type with
/// at least two bits fewer is the same as rounding the exact sum.
Value<double> add_rounding_to_odd(Value<double> x, Value<double> y) {
  // Knuth's two-sum. The error is NaN where the sum is not finite.
  const Value<double> sum = x + y;
  const Value<double> from_y = sum - x;
  const Value<double> error = (x - (sum - from_y)) + (y - from_y);

  const Value<u64> bits = bit_cast<u64>(sum);
  const Value<u64> overshot = (bits ^ bit_cast<u64>(error)) >> 63;
  return select(abs(error) > 0, bit_cast<double>((bits - overshot) | 1), sum);
}

Value<float> fused(Value<float> a, Value<float> b, Value<float> c) {
  const Value<double> exact_product = cast<double>(a) * cast<double>(b);
  return cast<float>(add_rounding_to_odd(exact_product, cast<double>(c)));
}

}  // namespace

Value<float> fma_through_f64(Value<float> a, Value<float> b, Value<float> c) {
  return call({"fma_f32", {"a", "b", "c"}}, fused, a, b, c);
}

}  // namespace variate::codegen
