#include "variate/ir/math/basic.hpp"

#include <limits>

#include <fmt/core.h>

#include "variate/ir/front/function.hpp"

namespace variate::ir {
namespace {

/// Swaps neighbouring bits, then pairs of bits, and so on. The masks drop an extended sign.
AnyValue reverse_bits_body(std::span<const AnyValue> inputs) {
  const SourceLine here = SourceLine::here();
  AnyValue x = inputs[0];
  const DType dtype = x.type().scalar;
  for (int span = 1; span < bits_of(dtype); span *= 2) {
    const AnyValue count = constant(dtype, span, here);
    const AnyValue low_parts = constant(dtype, all_ones(dtype) / ((u64{1} << span) + 1), here);
    const AnyValue up = apply(Op::shl, {apply(Op::bit_and, {x, low_parts}, here), count}, here);
    const AnyValue down = apply(Op::bit_and, {apply(Op::shr, {x, count}, here), low_parts}, here);
    x = apply(Op::bit_or, {up, down}, here);
  }
  return x;
}

}  // namespace

AnyValue clamp_values(std::initializer_list<MathOperand> x_low_high, SourceLine where) {
  const std::vector<AnyValue> values = of_one_dtype("clamp", x_low_high, where);
  return apply(Op::min, {apply(Op::max, {values[0], values[1]}, where), values[2]}, where);
}

AnyValue test_for_nan(AnyValue x, SourceLine where) {
  const AnyValue wide = widen_floats("is_nan", x, where);
  const DType word = unsigned_like(wide.type().scalar);
  const auto bits = [&](AnyValue real) { return change_type(Op::bit_cast, word, real, where); };
  const AnyValue infinity =
      bits(literal(wide.type().scalar, std::numeric_limits<double>::infinity(), where));
  const AnyValue all_but_sign = constant(word, all_ones(word) >> 1, where);
  return apply(Op::gt, {apply(Op::bit_and, {bits(wide), all_but_sign}, where), infinity}, where);
}

AnyValue reverse_each_integer(AnyValue x, SourceLine where) {
  const std::vector<AnyValue> arguments = of_one_dtype("reverse_bits", {{x}}, where);
  if (!is_integer(x.type().scalar)) {
    throw KernelError(where, fmt::format("reverse_bits takes integers, and this value is {}; cast "
                                         "or bit_cast it to an integer first",
                                         dtype_text(x.type().scalar)));
  }
  return trace_call({.name = "reverse_bits", .inputs = {"x"}, .where = where}, arguments,
                    reverse_bits_body);
}

}  // namespace variate::ir
