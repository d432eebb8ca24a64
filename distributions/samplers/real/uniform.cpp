#include "variate/distributions/samplers/real/uniform.hpp"

namespace variate {

AnyValue Uniform::step_down(DType dtype, Value<float> start, Value<float> end, Value<u32> word) {
  const Value<float> least = sampling::bounds_in(dtype, start, end).least;
  // The short way down to a bf16 takes a negative one for a number just below it.
  const Value<float> origin =
      select(least < 0, 0 - sampling::next_below(-least), least).named("origin");
  const Value<float> most = max(sampling::next_below(end), origin);
  const auto step_between = [](Value<float> from, Value<float> to) {
    return flush_tiny((to * 0.5 - from * 0.5) * 0x1p-15);
  };
  const Value<float> even = step_between(least, end);
  const Value<bool> fits = end > origin && fma(0x1p16 - 1, even, origin) <= most;
  const Value<float> step = select(fits, even, step_between(origin, most)).named("step");

  const Value<float> x = fma(cast<float>(bit_cast<i32>(word >> 16)), step, origin).named("x");
  if (dtype == DType::f16) {
    return sampling::round_down(dtype, x);
  }
  const Value<u32> bits = bit_cast<u32>(x);
  return bit_cast(dtype, cast<u16>((bits >> 16) + (bits >> 31)));
}

}  // namespace variate
