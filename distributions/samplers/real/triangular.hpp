#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/folded_word.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Triangular {
  using BuiltIn = Triangular;

  Param left;
  Param mode;
  Param right;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "triangular",
            .params = {{"left", &Triangular::left, range::finite, "the least value"},
                       {"mode", &Triangular::mode, range::finite, "the peak, from left to right"},
                       {"right", &Triangular::right, range::finite, "the greatest value"},
                       sampling::method_param(&Triangular::method)},
            .summary = "a density that rises and falls in straight lines",
            .support = "[left, right], also after rounding to the dtype",
            .method = "the inverse CDF of one word",
            .example = "left=-1 mode=0 right=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const Value<Real> start = left.as<Real>();
    const Value<Real> end = right.as<Real>();
    sampling::require_interval(constraints, "left", left, "right", right);
    constraints.require(start <= mode.as<Real>() && mode.as<Real>() <= end,
                        "mode must be from left ({left}) to right ({right}), not {mode}");
    constraints.require_of_dtype(max(abs(start), abs(end)) <= greatest(constraints.dtype()),
                                 "{dtype} cannot hold values from {left} to {right}");
  }

  Spread spread() const { return sampling::spread_between(left.number(), right.number()); }

  Law law() const {
    const double start = sampling::real_of(left);
    const double peak = sampling::real_of(mode);
    const double end = sampling::real_of(right);
    if (start == end) {
      return Law::constant(start);
    }
    const auto log_density = [=](Value<double> x) {
      const Value<double> rising = peak > start ? (x / 2 - start / 2) / (peak / 2 - start / 2) : 1;
      const Value<double> falling = peak < end ? (end / 2 - x / 2) / (end / 2 - peak / 2) : 1;
      return log(min(rising, falling));
    };
    return Law::from_standard_form({.log_density = log_density,
                                    .support = {start, end},
                                    .width = end / 2 - start / 2,
                                    .points = {peak}});
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> half_width = half_gap<Real>(left, right).named("half_width");
    const Value<Real> divisor = max(half_width, least_kept<Real>);
    const Value<Real> rising = flush_tiny(half_gap<Real>(left, mode) / divisor).named("rising");
    const Value<Real> falling = flush_tiny(half_gap<Real>(mode, right) / divisor).named("falling");

    const Value<Real> folded = sampling::folded_word<Real>(draws[0]).named("folded");
    const Value<bool> is_lower = sampling::is_lower_half(draws[0]).named("is_lower");
    const Value<Real> below = select(is_lower, folded, 1 + folded).named("below");
    const Value<Real> above = select(is_lower, 1 - folded, -folded).named("above");
    const Value<bool> is_rising =
        continuous(select(is_lower, (below < rising), (above > falling))).named("is_rising");

    // The share of the width that lies between the value and the foot of its slope. The rest of the
    // width has a form of its own that does not cancel, so values are precise near both ends.
    const Value<Real> outer = select(is_rising, below, above);
    const Value<Real> own = sqrt(outer * select(is_rising, rising, falling)).named("own");
    const Value<Real> rest =
        fma(outer, select(is_rising, falling, rising), select(is_rising, above, below)) / (1 + own);
    const Value<bool> is_near = continuous(own < 0.5);
    const Value<bool> from_left = (is_rising == is_near).named("from_left");
    const Value<Real> share = select(is_near, own, rest).named("share");

    const Value<Real> x =
        shift_and_scale(select(from_left, share, -share) * 2,
                        select(from_left, left.as<Real>(), right.as<Real>()), half_width);
    return sampling::bounds_in<Real>(draws.dtype(), left, right).keep(x);
  }

 private:
  /// Half the difference of two bounds, which cannot overflow.
  template <class Real>
  static Value<Real> half_gap(const Param& low, const Param& high) {
    return flush_tiny(high.as<Real>() * 0.5 - low.as<Real>() * 0.5);
  }
};

}  // namespace variate
