#include "variate/distributions/samplers/real/triangular.hpp"

#include <fmt/core.h>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/distributions/primitives/folded_word.hpp"

namespace variate {
namespace {

/// Halved first, two bounds cannot overflow their difference.
template <class Real>
Value<Real> half_gap(const Param& low, const Param& high) {
  return flush_tiny(high.as<Real>() * 0.5 - low.as<Real>() * 0.5);
}

}  // namespace

Description Triangular::describe() {
  return {.name = "triangular",
          .params = {{"left", &Triangular::left, range::finite, "the least value"},
                     {"mode", &Triangular::mode, range::finite, "the peak, from left to right"},
                     {"right", &Triangular::right, range::finite, "the greatest value"}},
          .summary = "a density that rises and falls in straight lines",
          .support = "[left, right], also after rounding to the dtype",
          .method = "the inverse CDF of one word",
          .example = "left=-1 mode=0 right=3"};
}

void Triangular::check(DType dtype) const {
  require_reach(dtype, spread().centre);
  require_interval(dtype, "left", left.number(), "right", right.number());
  if (mode.number() < left.number() || mode.number() > right.number()) {
    throw InputError(fmt::format(
        "mode must be from left ({}) to right ({}), not {}", static_cast<double>(left.number()),
        static_cast<double>(right.number()), static_cast<double>(mode.number())));
  }
}

Spread Triangular::spread() const {
  return spread_between(left.number(), right.number());
}

template <class Real>
Value<bool> Triangular::is_valid(DType dtype) const {
  const Value<Real> start = left.as<Real>();
  const Value<Real> end = right.as<Real>();
  return start <= mode.as<Real>() && mode.as<Real>() <= end &&
         max(abs(start), abs(end)) <= greatest(dtype) && is_interval<Real>(dtype, left, right);
}

template <class Real>
Value<Real> Triangular::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const Value<Real> half_width = half_gap<Real>(left, right).named("half_width");
  const Value<Real> divisor = max(half_width, least_kept<Real>);
  const Value<Real> rising = flush_tiny(half_gap<Real>(left, mode) / divisor).named("rising");
  const Value<Real> falling = flush_tiny(half_gap<Real>(mode, right) / divisor).named("falling");

  const Value<Real> folded = folded_word<Real>(draws[0]).named("folded");
  const Value<bool> is_lower = is_lower_half(draws[0]).named("is_lower");
  const Value<Real> below = select(is_lower, folded, 1 + folded).named("below");
  const Value<Real> above = select(is_lower, 1 - folded, -folded).named("above");
  const Value<bool> is_rising = select(is_lower, below<rising, above> falling).named("is_rising");

  // The share of the width that lies between the value and the foot of its slope. The rest of the
  // width has a form of its own that does not cancel, so values are precise near both ends.
  const Value<Real> outer = select(is_rising, below, above);
  const Value<Real> own = sqrt(outer * select(is_rising, rising, falling)).named("own");
  const Value<Real> rest =
      fma(outer, select(is_rising, falling, rising), select(is_rising, above, below)) / (1 + own);
  const Value<bool> from_left = (is_rising == (own < 0.5)).named("from_left");
  const Value<Real> share = select(own < 0.5, own, rest).named("share");

  const Value<Real> x =
      shift_and_scale(select(from_left, share, -share) * 2,
                      select(from_left, left.as<Real>(), right.as<Real>()), half_width);
  return bounds_in<Real>(draws.dtype(), left, right).keep(x);
}

template Value<bool> Triangular::is_valid<float>(DType) const;
template Value<bool> Triangular::is_valid<double>(DType) const;
template Value<float> Triangular::operator()(const Draws<float>&) const;
template Value<double> Triangular::operator()(const Draws<double>&) const;

}  // namespace variate
