#include "variate/distributions/samplers/real/truncated_normal.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/folded_word.hpp"
#include "variate/distributions/primitives/truncation.hpp"
#include "variate/distributions/samplers/real/normal.hpp"

namespace variate {
namespace {

/// An infinite bound is taken as the greatest Real. With this much room above loc and scale, that
/// is still far beyond the normal's reach.
constexpr double headroom = 16;

/// (to - from + rest) / scale. Halved first, two numbers cannot overflow their difference.
template <class Real>
Value<Real> standard_gap(Value<Real> from, Value<Real> to, Value<Real> rest, Value<Real> scale) {
  const Value<Real> half = flush_tiny(fma(rest, 0.5, to * 0.5 - from * 0.5));
  return flush_tiny(min(max(half / scale, -farthest_bound), farthest_bound)) * 2;
}

}  // namespace

Description TruncatedNormal::describe() {
  return {.name = "truncated_normal",
          .params = {{"loc", &TruncatedNormal::loc, range::finite, "the mean before truncation"},
                     {"scale", &TruncatedNormal::scale, range::positive_or_underflow,
                      "the deviation before truncation"},
                     {"low", &TruncatedNormal::low, range::extended, "the least value"},
                     {"high", &TruncatedNormal::high, range::extended, "the greatest value"}},
          .summary = "the part of a normal between two bounds",
          .support = "[low, high], also after rounding to the dtype",
          .method =
              "the inverse CDF of one word: by a series near a bound, and by Newton's method on "
              "the logarithm of a far tail",
          .limits = "the nearer bound is within 2^60 deviations of loc",
          .example = "low=-0.5 high=2"};
}

void TruncatedNormal::check(DType dtype) const {
  const Number start = low.number();
  const Number end = high.number();
  if (start == end && std::isinf(start)) {
    throw InputError("low and high are the same infinity; make one of them finite");
  }
  require_interval(dtype, "low", start, "high", end);
  require_shape(dtype, "scale", scale.number());
  const Number mode = std::clamp(loc.number(), start, end);
  const Number distance = std::abs(mode - loc.number()) / scale.number();
  if (distance > farthest_bound) {
    throw InputError(
        fmt::format("the bounds are {:.3g} deviations from loc, and at most 2^60 are possible; "
                    "move loc nearer, or raise scale",
                    distance));
  }
  // Far from loc, the values fall off like an exponential.
  const Number falloff = scale.number() / std::max(distance, Number{1});
  const Number reach =
      std::min((normal_reach(dtype) + 0.25L) * scale.number(), exponential_reach(dtype) * falloff);
  const Number extreme =
      std::max(std::abs(std::max(start, mode - reach)), std::abs(std::min(end, mode + reach)));
  require_reach(dtype, extreme);
  require_reach(real_for(dtype), headroom * std::max(std::abs(loc.number()), scale.number()));
}

Spread TruncatedNormal::spread() const {
  const Number mode = std::clamp(loc.number(), low.number(), high.number());
  const Number distance = std::abs(mode - loc.number()) / scale.number();
  return {mode, std::min(scale.number() / std::max(distance, Number{1}),
                         (high.number() - low.number()) / 4)};
}

template <class Real>
Value<bool> TruncatedNormal::is_valid(DType dtype) const {
  const Value<Real> start = low.as<Real>();
  const Value<Real> end = high.as<Real>();
  const Value<Real> mode = min(max(loc.as<Real>(), start), end);
  const Value<Real> largest = max(abs(loc.as<Real>()), scale.as<Real>());
  const Value<Real> deviation = max(scale.as<Real>(), least_kept<Real>);
  const Value<Real> falloff = deviation / max(abs(mode - loc.as<Real>()) / deviation, 1);
  const Value<Real> reach =
      min((normal_reach(dtype) + 0.25) * deviation, exponential_reach(dtype) * falloff);
  // Halved, the farthest value cannot overflow.
  const Value<Real> half_extreme = max(abs(max(start * 0.5, mode * 0.5 - reach * 0.5)),
                                       abs(min(end * 0.5, mode * 0.5 + reach * 0.5)));
  return is_interval<Real>(dtype, low, high) && abs(mode) <= greatest(dtype) &&
         half_extreme <= greatest(dtype) * kernel_slack / 2 &&
         largest <= std::numeric_limits<Real>::max() / headroom &&
         abs(mode - loc.as<Real>()) * (1 / farthest_bound) <= deviation;
}

template <class Real>
Value<Real> TruncatedNormal::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Bounds<Real> finite = bounds_in(dtype_of<Real>(), low.as<Real>(), high.as<Real>());
  const Value<Real> deviation = max(scale.as<Real>(), least_kept<Real>);
  const auto standardised = [&](Value<Real> from, Value<Real> to, const Param& a, const Param& b) {
    return standard_gap(from, to, b.rest<Real>() - a.rest<Real>(), deviation);
  };
  const Truncation<Real> truncation =
      truncation_to(standardised(loc.as<Real>(), finite.least, loc, low),
                    standardised(loc.as<Real>(), finite.most, loc, high),
                    standardised(finite.least, finite.most, low, high));
  // A narrow interval's width may underflow in deviations, so there lengths are counted in widths.
  const Value<Real> width =
      flush_tiny(finite.most - finite.least + (high.rest<Real>() - low.rest<Real>()));
  const Value<Real> unit = select(truncation.is_narrow, width, deviation).named("unit");

  const Value<bool> is_lower = is_lower_half(draws[0]).named("is_lower");
  const Value<Real> p = abs(folded_word<Real>(draws[0])).named("p");
  const End<Real>& lower = truncation.lower;
  const End<Real>& upper = truncation.upper;
  const auto own = [&](Value<Real> End<Real>::* member) {
    return select(is_lower, lower.*member, upper.*member);
  };
  const auto from_bound = [&](Value<bool> is_low, Value<Real> length, Value<Real> length_unit) {
    const Value<Real> rest = select(is_low, low.rest<Real>(), high.rest<Real>());
    const Value<Real> offset = flush_tiny(fma(select(is_low, length, -length), length_unit, rest));
    return flush_tiny(select(is_low, finite.least, finite.most) + offset);
  };

  const Value<Real> beyond =
      fma(p, own(&End<Real>::slope), own(&End<Real>::beyond)).named("beyond");
  const Value<Real> z = normal_quantile(beyond) * own(&End<Real>::sign);
  Var<Real> x(shift_and_scale(z, loc.as<Real>(), deviation), "x");
  if_(truncation.is_far,
      [&] { x = from_bound(truncation.is_above, far_offset(truncation, beyond), deviation); });
  if_(p < own(&End<Real>::series_end), [&] {
    const Value<Real> length = p * own(&End<Real>::length);
    x = from_bound(is_lower,
                   length * series_factor(own(&End<Real>::place), length * truncation.unit), unit);
  });
  return bounds_in<Real>(draws.dtype(), low, high).keep(x);
}

template Value<bool> TruncatedNormal::is_valid<float>(DType) const;
template Value<bool> TruncatedNormal::is_valid<double>(DType) const;
template Value<float> TruncatedNormal::operator()(const Draws<float>&) const;
template Value<double> TruncatedNormal::operator()(const Draws<double>&) const;

}  // namespace variate
