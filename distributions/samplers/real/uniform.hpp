#pragma once

#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/ir/math/library_call.hpp"

namespace variate {

/// Even steps from `low` toward `high`.
struct Uniform {
  using BuiltIn = Uniform;

  Param low = 0;
  Param high = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "uniform",
        .params = {{"low", &Uniform::low, range::finite, "the least value"},
                   {"high", &Uniform::high, range::finite, "the end, which is left out"},
                   sampling::method_param(&Uniform::method)},
        .summary = "every part of an interval alike",
        .support = "[low, high), also after rounding to the dtype",
        .method = "2^24 even steps for f32 and 2^53 for f64; 2^16, rounded down, for f16 and bf16",
        .limits =
            "in bf16, high - low is 0 or at least 2^-86; f32 and f64 are rounded to nearest, so "
            "where steps are finer than floats the first and the last value have half a share, and "
            "where steps are about as fine as floats the shares of neighbours may differ up to "
            "threefold",
        .own_bits = bits_of,
        .example = "low=-1 high=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const DType dtype = constraints.dtype();
    const Value<Real> start = low.ceiling<Real>();
    const Value<Real> end = high.ceiling<Real>();
    sampling::require_interval(constraints, "low", low, "high", high);
    constraints.require_of_dtype(max(abs(low.as<Real>()), abs(end)) <= greatest(dtype),
                                 "{dtype} cannot hold values from {low} to {high}");
    constraints.require_of_dtype(
        start == end || end - start >= (is_half(dtype) ? least_half_width : 0),
        "{dtype} cannot step through a width below 2^-86");
  }

  Spread spread() const { return sampling::spread_between(low.number(), high.number()); }

  Law law() const {
    const double start = sampling::real_of(low);
    const double last = std::nextafter(sampling::real_of(high), start);
    return last > start ? Law::from_histogram({1}, {start, last}) : Law::constant(start);
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> start = low.ceiling<Real>();
    const Value<Real> end = high.ceiling<Real>();
    const auto between = [&](Value<WordOf<Real>> word) {
      return [=] { return fma(unit(word), end - start, start).any(); };
    };
    if constexpr (std::same_as<Real, float>) {
      if (is_half(draws.dtype())) {
        const AnyValue x = step_down(draws.dtype(), start, end, draws[0]);
        return {ir::any_differentiated_as(x, between(draws[0] & 0xffff0000))};
      }
    }
    const Value<Real> x = interpolate(start, end, max(sampling::next_below(end), start), draws[0]);
    return {ir::any_differentiated_as(x.any(), between(draws[0]))};
  }

 private:
  /// The least width of an f16 or bf16 interval. Across it, no bit of a step is subnormal.
  static constexpr double least_half_width = 0x1p-86;

  template <class Real>
  static Value<Real> take_steps(Value<WordOf<Real>> word, Value<Real> origin, Value<Real> step,
                                Value<bool> is_tiny) {
    constexpr int digits = std::numeric_limits<Real>::digits;
    const auto steps = cast<std::make_signed_t<WordOf<Real>>>(word >> (8 * sizeof(Real) - digits));
    Var<Real> x(fma(cast<Real>(steps), step, origin), "x");
    if_(is_tiny, [&] { x = flush_tiny(x * std::ldexp(1.0, -3 * digits)); });
    return x;
  }

  /// A point from `start` toward `end`, in even steps, that is not above `most`.
  template <class Real>
  static Value<Real> interpolate(Value<Real> start, Value<Real> end, Value<Real> most,
                                 Value<WordOf<Real>> word) {
    constexpr int digits = std::numeric_limits<Real>::digits;
    // Tiny bounds are scaled up, so that the step is not subnormal.
    const Value<bool> is_tiny = (max(abs(start), abs(end)) < 0x1p-40).named("is_tiny");
    const Value<Real> up = select(is_tiny, Value<Real>(std::ldexp(1.0, 3 * digits)), 1).named("up");
    const Value<Real> origin = (start * up).named("origin");
    // The bounds are halved first, so that their difference cannot overflow.
    const auto step_to = [&](Value<Real> bound) {
      return (bound * up * 0.5 - (origin * 0.5).named("half_origin")) * std::ldexp(1.0, 1 - digits);
    };
    // If the last step would round up to `end`, the steps are shortened, so no value needs a clamp.
    const Value<Real> full_step = step_to(end).named("full_step");
    const Value<bool> overshoots =
        (fma(std::ldexp(1.0, digits) - 1, full_step, origin) > (most * up).named("last"))
            .named("overshoots");
    const Value<Real> step = select(overshoots, step_to(most), full_step).named("step");
    return call({ir::name_with_dtype<Real>("uniform"), {"word", "origin", "step", "is_tiny"}},
                take_steps<Real>, word, origin, step, is_tiny)
        .named("value");
  }

  /// One of 2^16 even steps, rounded down to f16 or bf16. So each value has the share of the
  /// interval up to the next, and none needs a clamp.
  static AnyValue step_down(DType dtype, Value<float> start, Value<float> end, Value<u32> word) {
    const Value<float> least = sampling::bounds_in(dtype, start, end).least;
    // The shortcut for bf16 below lowers even an exact negative value, so start just above it.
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
};

}  // namespace variate
