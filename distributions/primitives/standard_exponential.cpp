#include "variate/distributions/primitives/standard_exponential.hpp"

#include "variate/ir/front/front.hpp"
#include "variate/ir/math/coefficients.hpp"
#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/math.hpp"
#include "variate/ir/math/polynomial.hpp"
#include "variate/ir/math/special_coefficients.hpp"

namespace variate {
namespace {

// Both take the logarithm of the upper tail's probability, (~word | 1) / 2^width.

/// That is 2^-n (1 + r), with 1 + r in [2/3, 4/3). Shifted left by n, the integer loses the 1 and
/// keeps all of r, so nothing cancels near 0. A table would be no faster on a GPU, and slower on a
/// CPU.
Value<float> quantile_f32(Value<u32> word) {
  using Format = ir::FloatFormat<float>;
  constexpr u32 last_unshifted = Format::encode(0x1p32F * 4 / 3) - 1;
  const auto tail = (~word | 1).named("tail");
  const auto n =
      ((last_unshifted - bit_cast<u32>(cast<float>(tail))) >> Format::mantissa_width).named("n");
  const auto r = (cast<float>(bit_cast<i32>(tail << n)) * 0x1p-32F).named("r");
  const auto ratio = fma(ir::polynomial(ir::SpecialCoefficients<float>::short_log, r), r, 1);
  return fma(-r, ratio, cast<float>(bit_cast<i32>(n)) * ir::Coefficients<float>::ln2[0]);
}

Value<double> quantile_f64(Value<u64> word) {
  // Read as signed, a probability above a half is its distance from 1.
  const auto folded = (cast<double>(bit_cast<i64>(~word | 1)) * 0x1p-64).named("folded");
  const auto whole = select(folded < 0, Value<double>(1), 0).named("whole");
  const auto tail = (whole + folded).named("tail");
  const auto lost = (folded - (tail - whole)).named("lost");
  return fma(lost, tail - 2, -log_of_normal(tail));
}

}  // namespace

Value<float> standard_exponential(Value<u32> word, SourceLine where) {
  return call({.name = "standard_exponential_f32", .inputs = {"word"}, .where = where},
              quantile_f32, word);
}

Value<double> standard_exponential(Value<u64> word, SourceLine where) {
  return call({.name = "standard_exponential_f64", .inputs = {"word"}, .where = where},
              quantile_f64, word);
}

}  // namespace variate
