#include "variate/distributions/samplers/uniform.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace variate {
namespace {

template <class Real>
Value<Real> next_below(Value<Real> x) {
  const auto bits = bit_cast<WordOf<Real>>(x);
  return select(x == 0, -least_kept<Real>, bit_cast<Real>(select(x > 0, bits - 1, bits + 1)));
}

/// The greatest value of `dtype` that is not above x.
template <class Real>
Value<Real> floor_in(DType dtype, Value<Real> x) {
  if (!is_half(dtype)) {
    return x;
  }
  const AnyValue nearest = cast(dtype, x);
  const Value<u16> bits = bit_cast<u16>(nearest);
  const Value<u16> below = select(x > 0, bits - 1, bits + 1);
  return cast<Real>(bit_cast(dtype, select(cast<Real>(nearest) > x, below, bits)));
}

/// A point of [start, end], in even steps.
template <class Real>
Value<Real> interpolate(Value<Real> start, Value<Real> end, Value<WordOf<Real>> word) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  // Tiny bounds are scaled up so that the step is not subnormal, and all are halved so that their
  // difference cannot overflow.
  const Value<bool> is_tiny = max(abs(start), abs(end)) < 0x1p-40;
  const Value<Real> up = select(is_tiny, Value<Real>(std::ldexp(1.0, 3 * digits)), 1);
  const Value<Real> down = select(is_tiny, Value<Real>(std::ldexp(1.0, -3 * digits)), 1);
  const Value<Real> step = (end * up * 0.5 - start * up * 0.5) * std::ldexp(1.0, 1 - digits);

  const auto steps = cast<std::make_signed_t<WordOf<Real>>>(word >> (8 * sizeof(Real) - digits));
  return flush_tiny(fma(cast<Real>(steps), step.named("step"), start * up) * down.named("down"));
}

}  // namespace

Description Uniform::describe() {
  return {.name = "uniform",
          .params = {{"low", &Uniform::low, range::finite, "the least value"},
                     {"high", &Uniform::high, range::finite, "the end, which is left out"}},
          .summary = "every part of an interval alike",
          .support = "[low, high), also after rounding to the dtype",
          .method = "2^16 even steps for f16 and bf16, 2^24 for f32 and 2^53 for f64",
          .own_bits = bits_of};
}

void Uniform::check(DType dtype) const {
  const Number start = low.number();
  const Number end = high.number();
  const auto shown = [](Number x) { return static_cast<double>(x); };
  if (end < start) {
    throw InputError(
        fmt::format("high ({}) is below low ({}); swap them", shown(end), shown(start)));
  }
  const Number magnitude = std::max(std::abs(start), std::abs(end));
  require_room(dtype, magnitude, magnitude);
  if (start < end && ceiling_in(dtype, start) >= end) {
    throw InputError(fmt::format("no {} lies in [{}, {}); widen the interval, or use a finer dtype",
                                 name_of(dtype), shown(start), shown(end)));
  }
}

template <class Real>
Value<Real> Uniform::operator()(const Draws<Real>& draws) const {
  const Value<Real> start = low.ceiling<Real>();
  const Value<Real> end = high.ceiling<Real>();
  const Value<Real> x = interpolate(start, end, draws[0]);

  // Clamped to values of the dtype, x cannot round its way out.
  const Value<Real> least = is_half(draws.dtype()) ? 0 - floor_in(draws.dtype(), -start) : start;
  const Value<Real> most = max(floor_in(draws.dtype(), next_below(end)), least).named("most");
  return min(is_half(draws.dtype()) ? max(x, least.named("least")) : x, most);
}

template Value<float> Uniform::operator()(const Draws<float>&) const;
template Value<double> Uniform::operator()(const Draws<double>&) const;

}  // namespace variate
