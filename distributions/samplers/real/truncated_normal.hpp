#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/folded_word.hpp"
#include "variate/distributions/primitives/truncation.hpp"

namespace variate {

/// A normal that is kept from `low` to `high`, which are in the value's own units.
/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct TruncatedNormal {
  using BuiltIn = TruncatedNormal;

  Param loc = 0;
  Param scale = 1;
  Param low;
  Param high;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "truncated_normal",
            .params = {{"loc", &TruncatedNormal::loc, range::finite, "the mean before truncation"},
                       {"scale", &TruncatedNormal::scale, range::positive_or_underflow,
                        "the deviation before truncation"},
                       {"low", &TruncatedNormal::low, range::extended, "the least value"},
                       {"high", &TruncatedNormal::high, range::extended, "the greatest value"},
                       sampling::method_param(&TruncatedNormal::method)},
            .summary = "the part of a normal between two bounds",
            .support = "[low, high], also after rounding to the dtype",
            .method =
                "the inverse CDF of one word: by a series near a bound, and by Newton's method on "
                "the logarithm of a far tail",
            .limits = "the nearer bound is within 2^60 deviations of loc",
            .example = "low=-0.5 high=2"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const DType dtype = constraints.dtype();
    constexpr Real most = std::numeric_limits<Real>::max();
    const Value<Real> start = low.as<Real>();
    const Value<Real> end = high.as<Real>();
    sampling::require_interval(constraints, "low", low, "high", high);
    if (constraints.is_on_host()) {
      constraints.require(
          low.as<double>() <= range::largest && high.as<double>() >= -range::largest,
          "low and high are the same infinity; make one of them finite");
    }
    constraints.require_of_dtype(start <= most && end >= -most,
                                 "{dtype} cannot hold values from {low} to {high}");
    sampling::require_computable(constraints, "loc", abs(loc.as<Real>()) <= most / headroom);
    sampling::require_computable(constraints, "scale", scale.as<Real>() <= most / headroom);

    const Value<Real> mode = min(max(loc.as<Real>(), start), end);
    const Value<Real> distance = abs(mode - loc.as<Real>());
    const Value<Real> deviation = max(scale.as<Real>(), least_kept<Real>);
    constraints.require(distance * (1 / sampling::farthest_bound) <= deviation,
                        "the bounds are {0} deviations from loc, and at most 2^60 are possible; "
                        "move loc nearer, or raise scale",
                        [&] { return std::vector{cast<double>(distance) / scale.as<double>()}; });

    // Far from loc, the values fall off like an exponential.
    const Value<Real> falloff = deviation / max(distance / deviation, 1);
    const Value<Real> reach =
        min((normal_reach(dtype) + 0.25) * deviation, exponential_reach(dtype) * falloff);
    // Halved, the farthest value cannot overflow.
    const Value<Real> half_extreme = max(abs(max(start * 0.5, mode * 0.5 - reach * 0.5)),
                                         abs(min(end * 0.5, mode * 0.5 + reach * 0.5)));
    constraints.require_of_dtype(
        abs(mode) <= greatest(dtype) &&
            half_extreme <= greatest(dtype) * sampling::rounding_slack / 2,
        "{dtype} cannot hold all values between {low} and {high} that may come up");
  }

  Spread spread() const {
    const Number mode = std::clamp(loc.number(), low.number(), high.number());
    const Number distance = std::abs(mode - loc.number()) / scale.number();
    return {mode, std::min(scale.number() / std::max(distance, Number{1}),
                           (high.number() - low.number()) / 4)};
  }

  Law law() const {
    const double mode =
        std::clamp(sampling::real_of(loc), sampling::real_of(low), sampling::real_of(high));
    if (low.number() == high.number()) {
      return Law::constant(mode);
    }
    // Measured from the mode, so that far bounds leave no large terms to cancel.
    const double distance = (mode - sampling::real_of(loc)) / sampling::real_of(scale);
    const auto log_density = [=](Value<double> z) { return -z * (z / 2 + distance); };
    return Law::from_standard_form(
               {.log_density = log_density, .width = 1 / std::max(std::abs(distance), 1.0)})
        .scaled(mode, sampling::real_of(scale))
        .truncated(sampling::real_of(low), sampling::real_of(high));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const sampling::Bounds<Real> finite =
        sampling::bounds_in(dtype_of<Real>(), low.as<Real>(), high.as<Real>());
    const Value<Real> deviation = max(scale.as<Real>(), least_kept<Real>);
    const auto standardised = [&](Value<Real> from, Value<Real> to, const Param& a,
                                  const Param& b) {
      return standard_gap(from, to, b.rest<Real>() - a.rest<Real>(), deviation);
    };
    const sampling::Truncation<Real> truncation =
        sampling::truncation_to(standardised(loc.as<Real>(), finite.least, loc, low),
                                standardised(loc.as<Real>(), finite.most, loc, high),
                                standardised(finite.least, finite.most, low, high));
    // A narrow interval's width may underflow in deviations, so it is then the unit of length.
    const Value<Real> width =
        flush_tiny(finite.most - finite.least + (high.rest<Real>() - low.rest<Real>()));
    const Value<Real> unit = select(truncation.is_narrow, width, deviation).named("unit");

    const Value<bool> is_lower = sampling::is_lower_half(draws[0]).named("is_lower");
    const Value<Real> p = abs(sampling::folded_word<Real>(draws[0])).named("p");
    const sampling::End<Real>& lower = truncation.lower;
    const sampling::End<Real>& upper = truncation.upper;
    const auto own = [&](Value<Real> sampling::End<Real>::* member) {
      return select(is_lower, lower.*member, upper.*member);
    };
    const auto from_bound = [&](Value<bool> is_low, Value<Real> length, Value<Real> length_unit) {
      const Value<Real> rest = select(is_low, low.rest<Real>(), high.rest<Real>());
      const Value<Real> offset =
          flush_tiny(fma(select(is_low, length, -length), length_unit, rest));
      return flush_tiny(select(is_low, finite.least, finite.most) + offset);
    };

    const Value<Real> beyond =
        fma(p, own(&sampling::End<Real>::slope), own(&sampling::End<Real>::beyond)).named("beyond");
    const Value<Real> z = normal_quantile(beyond) * own(&sampling::End<Real>::sign);
    Var<Real> x(shift_and_scale(z, loc.as<Real>(), deviation), "x");
    if_(truncation.is_far, [&] {
      x = from_bound(truncation.is_above, sampling::far_offset(truncation, beyond), deviation);
    });
    if_(p < own(&sampling::End<Real>::series_end), [&] {
      const Value<Real> length = p * own(&sampling::End<Real>::length);
      x = from_bound(is_lower,
                     length * sampling::series_factor(own(&sampling::End<Real>::place),
                                                      length * truncation.unit),
                     unit);
    });
    const Value<Real> inside = with_slopes<Real>(x, [&] {
      const sampling::TruncatedValue<Real> value{
          .z = standard_gap<Real>(loc.as<Real>(), x, 0, deviation),
          .to_low = standard_gap<Real>(finite.least, x, 0, deviation),
          .to_high = standard_gap<Real>(x, finite.most, 0, deviation),
          .below = select(is_lower, p, 1 - p),
          .above = select(is_lower, 1 - p, p),
          .beyond = beyond};
      const Line<Real> slopes = sampling::truncation_slopes(
          truncation, standardised(finite.least, finite.most, low, high), value);
      return std::vector<Slope>{{low.as<Real>(), slopes[0]},
                                {high.as<Real>(), slopes[1]},
                                {loc.as<Real>(), slopes[2]},
                                {scale.as<Real>(), slopes[3]}};
    });
    return sampling::bounds_in<Real>(draws.dtype(), low, high).keep(inside);
  }

 private:
  /// An infinite bound is taken as the greatest Real. With this much room above loc and scale, that
  /// is still far beyond the normal's reach.
  static constexpr double headroom = 16;

  /// (to - from + rest) / scale, computed in halves so that the difference cannot overflow.
  template <class Real>
  static Value<Real> standard_gap(Value<Real> from, Value<Real> to, Value<Real> rest,
                                  Value<Real> scale) {
    const Value<Real> half = flush_tiny(fma(rest, 0.5, to * 0.5 - from * 0.5));
    return flush_tiny(min(max(half / scale, -sampling::farthest_bound), sampling::farthest_bound)) *
           2;
  }
};

}  // namespace variate
