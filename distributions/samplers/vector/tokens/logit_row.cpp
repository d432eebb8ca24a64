#include "variate/distributions/samplers/vector/tokens/logit_row.hpp"

#include "variate/ir/math/float_format.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {

Value<u32> order_of(Value<float> x) {
  const Value<i32> bits = bit_cast<i32>(x);
  return bit_cast<u32>(bits ^ ((bits >> 31) | std::numeric_limits<i32>::min()));
}

Value<float> float_of(Value<u32> order) {
  constexpr u32 sign = ir::FloatFormat<float>::sign;
  return bit_cast<float>(select(order >= sign, order ^ sign, ~order));
}

Line<float> LogitRow::checked(Value<u32> quad) const {
  const auto logit = [&](int k) { return logits_[min(4 * quad + k, row_.size() - 1)].logit(); };
  return masked(Line<float>::generate(4, logit), quad);
}

Line<float> LogitRow::peek(Value<u32> quad) const {
  const Value<u32> inside = min(quad, max(whole_quads(), 1) - 1);
  return masked(row_.peek_logits(0, inside), inside);
}

Line<float> LogitRow::masked(const Line<float>& logits, Value<u32> quad) const {
  if (allowed_.is_comptime()) {
    return logits;
  }
  const Value<u32> bits = allowed_[quad / 8].as<u32>() >> (quad % 8 * 4);
  return Line<float>::generate(4, [&](int k) {
    return select((bits & (1U << k)) != 0 || is_nan(logits[k]), logits[k], never);
  });
}

}  // namespace variate::sampling
