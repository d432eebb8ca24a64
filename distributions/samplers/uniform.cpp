#include "variate/distributions/samplers/uniform.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace variate {
namespace {

template <class Real>
Value<Real> next_below(Value<Real> x) {
  const auto bits = bit_cast<WordOf<Real>>(x);
  const Value<Real> below = bit_cast<Real>(select(x > 0, bits - 1, bits + 1));
  return select(x == 0, -least_kept<Real>, select(x == least_kept<Real>, 0, below));
}

/// The greatest value of f16 or bf16 that is not above x.
template <class Real>
Value<Real> floor_in(DType dtype, Value<Real> x) {
  const AnyValue nearest = cast(dtype, x);
  const Value<u16> bits = bit_cast<u16>(nearest);
  const Value<u16> below = select(x > 0, bits - 1, bits + 1);
  return cast<Real>(bit_cast(dtype, select(cast<Real>(nearest) > x, below, bits)));
}

/// A point from `start` toward `end`, in even steps, that is not above `most`.
template <class Real>
Value<Real> interpolate(Value<Real> start, Value<Real> end, Value<Real> most,
                        Value<WordOf<Real>> word) {
  constexpr int digits = std::numeric_limits<Real>::digits;
  // Tiny bounds are scaled up, so that the step is not subnormal.
  const Value<bool> is_tiny = (max(abs(start), abs(end)) < 0x1p-40).named("is_tiny");
  const Value<Real> up = select(is_tiny, Value<Real>(std::ldexp(1.0, 3 * digits)), 1);
  const Value<Real> origin = (start * up).named("origin");
  // Halved first, the bounds cannot overflow their difference.
  const auto step_to = [&](Value<Real> bound) {
    return (bound * up * 0.5 - origin * 0.5) * std::ldexp(1.0, 1 - digits);
  };
  // Where the last step would round up to `end`, shorter steps spare every value a clamp.
  const Value<bool> overshoots = fma(std::ldexp(1.0, digits) - 1, step_to(end), origin) > most * up;
  const Value<Real> step = select(overshoots, step_to(most), step_to(end)).named("step");

  const auto steps = cast<std::make_signed_t<WordOf<Real>>>(word >> (8 * sizeof(Real) - digits));
  Var<Real> x(fma(cast<Real>(steps), step, origin), "x");
  if_(is_tiny, [&] { x = flush_tiny(x * std::ldexp(1.0, -3 * digits)); });
  return x;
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
  const Value<Real> below_end = max(next_below(end), start);
  // Just short of the middle of its step, a point of 16 bits is never a tie, which would favour
  // even values.
  const bool is_short = is_half(draws.dtype()) && !draws.is_quasi();
  const Value<Real> x = interpolate(start, end, below_end, draws[0] | (is_short ? 0x7f00 : 0));
  if (!is_half(draws.dtype())) {
    return x;
  }
  // Clamped to values of the dtype, x cannot round its way out.
  const Value<Real> least = (0 - floor_in(draws.dtype(), -start)).named("least");
  const Value<Real> most = max(floor_in(draws.dtype(), below_end), least).named("most");
  return min(max(x, least), most);
}

template Value<float> Uniform::operator()(const Draws<float>&) const;
template Value<double> Uniform::operator()(const Draws<double>&) const;

}  // namespace variate
