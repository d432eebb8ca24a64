#include "variate/distributions/primitives/truncation.hpp"

namespace variate::sampling {
namespace {

/// From here on, the continued fraction below is precise.
constexpr double remote = 6;

/// The normal's density over its tail, less z, by Laplace's continued fraction.
template <class Real>
Value<Real> hazard_excess(Value<Real> z) {
  Value<Real> excess = 0;
  for (int k = sizeof(Real) == 4 ? 10 : 24; k > 0; --k) {
    excess = k / (z + excess);
  }
  return excess;
}

/// A bound drags the value by its density over the value's, times the mass on the other side.
template <class Real>
Line<Real> slopes_nearby(const TruncatedValue<Real>& value) {
  const auto drag = [&](Value<Real> gap, Value<Real> mass) {
    return flush_tiny(mass * exp(min(-gap * fma(gap, 0.5, value.z), 80)));
  };
  const Value<Real> by_low = drag(-value.to_low, value.above);
  const Value<Real> by_high = drag(value.to_high, value.below);
  const Value<Real> by_loc = 1 - by_low - by_high;
  return {by_low, by_high, by_loc,
          value.z * by_loc + value.to_low * by_low - value.to_high * by_high};
}

/// The same from the unrounded offset. The inner bound's drag is nearly 1, so what it leaves to the
/// mean is found from differences of hazards.
template <class Real>
Line<Real> slopes_far_out(const Truncation<Real>& truncation, Value<Real> width,
                          const TruncatedValue<Real>& value) {
  const Value<bool> is_above = truncation.is_above;
  const Value<Real> inner = truncation.distance;
  const Value<Real> offset = clamp(far_offset(truncation, value.beyond), 0, width);
  const Value<Real> rest = width - offset;
  const Value<Real> inner_excess = hazard_excess(inner);
  const Value<Real> own_excess = hazard_excess(inner + offset);
  const Value<Real> outer_excess = hazard_excess(inner + width);
  const Value<Real> inner_hazard = inner + inner_excess;
  const Value<Real> outer_hazard = inner + width + outer_excess;

  // The tail beyond the value is a mixture of those beyond the bounds.
  const Value<Real> inner_part = select(is_above, value.above, value.below);
  const Value<Real> outer_part =
      flush_tiny(select(is_above, value.below, value.above) * inner_hazard / outer_hazard *
                 exp(-width * fma(width, 0.5, inner)));
  const Value<Real> unit = 1 / ((inner_part + outer_part) * (inner + offset + own_excess));
  const Value<Real> by_inner = inner_part * inner_hazard * unit;
  const Value<Real> by_outer = outer_part * outer_hazard * unit;
  const Value<Real> by_loc = (inner_part * (offset + (own_excess - inner_excess)) -
                              outer_part * (rest + (outer_excess - own_excess))) *
                             unit;
  const Value<Real> outward = (inner + offset) * by_loc + offset * by_inner - rest * by_outer;
  return {select(is_above, by_inner, by_outer), select(is_above, by_outer, by_inner), by_loc,
          select(is_above, outward, -outward)};
}

}  // namespace

template <class Real>
Line<Real> truncation_slopes(const Truncation<Real>& truncation, Value<Real> width,
                             const TruncatedValue<Real>& value) {
  Var<Line<Real>> slopes(slopes_nearby(value), "slopes");
  if_(truncation.is_far && truncation.distance > remote,
      [&] { slopes = slopes_far_out(truncation, width, value); });
  return slopes;
}

template Line<float> truncation_slopes(const Truncation<float>&, Value<float>,
                                       const TruncatedValue<float>&);
template Line<double> truncation_slopes(const Truncation<double>&, Value<double>,
                                        const TruncatedValue<double>&);

}  // namespace variate::sampling
