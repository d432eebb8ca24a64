#include "variate/distributions/samplers/wald.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/samplers/bounds.hpp"

namespace variate {
namespace {

/// The roots are up to z^2 mean / scale times the mean, and that factor's inverse must be normal.
constexpr double least_headroom = 0x1p-12;
constexpr double likely_z = 3.3;

}  // namespace

Description Wald::describe() {
  return {.name = "wald",
          .params = {{"mean", &Wald::mean, range::positive, "the mean"},
                     {"scale", &Wald::scale, range::positive,
                      "often called lambda; the variance is mean^3 / scale"}},
          .summary = "the inverse Gaussian: the time that a drifting walk takes to reach a level",
          .support = "above 0",
          .method =
              "Michael, Schucany and Haas (1976): one of the two roots that a squared normal gives",
          .limits =
              "values stop at the dtype's greatest; parameters are refused if over about 1 in "
              "1,000 would",
          .own_bits = own_draws<2>};
}

void Wald::check(DType dtype) const {
  require_shape(dtype, "mean", mean.number());
  require_shape(dtype, "scale", scale.number());
  const Number skew = mean.number() / scale.number();
  if (skew > greatest(real_for(dtype)) * least_headroom) {
    throw InputError(fmt::format("mean / scale = {:.3g} is beyond what {} can compute with; {}",
                                 skew, name_of(real_for(dtype)),
                                 dtype == DType::f64 ? "make it smaller" : "use the dtype f64"));
  }
  // The tail is lighter than that of the larger root, and than that of scale / z^2.
  const Number larger_root = mean.number() * std::pow(1 + likely_z * std::sqrt(skew), 2);
  const Number without_drift = scale.number() / (stopped_share * stopped_share);
  require_likely_room(dtype, std::min(mean.number(), scale.number()),
                      std::min(larger_root, without_drift));
}

template <class Real>
Value<bool> Wald::is_valid(DType dtype) const {
  const Value<Real> skew = mean.as<Real>() / scale.as<Real>();
  const Number most = greatest(dtype) * kernel_slack;
  const Value<bool> has_room =
      sqrt(mean.as<Real>()) * fma(sqrt(skew), likely_z, 1) <=
          static_cast<double>(std::sqrt(most)) ||
      scale.as<Real>() <= static_cast<double>(most * stopped_share * stopped_share);
  return is_shape(mean.as<Real>()) && is_shape(scale.as<Real>()) &&
         skew <= std::numeric_limits<Real>::max() * least_headroom && has_room;
}

template <class Real>
Value<Real> Wald::operator()(const Draws<Real>& draws) const {
  const Value<Real> middle = mean.as<Real>();
  const Value<Real> spread =
      max(sqrt(middle) / sqrt(scale.as<Real>()) * 0.5, 0x1p-60).named("spread");
  // The roots are mean * (1 + excess) and mean / (1 + excess). In this form nothing cancels.
  const Value<Real> h = (abs(standard_normal(draws[0])) * spread).named("h");
  const Value<Real> excess = (2 * h * (h + sqrt(fma(h, h, 1)))).named("excess");
  const Value<Real> inverse = (1 / (1 + excess)).named("inverse");
  const Value<Real> smaller =
      select(excess < 1, fma(middle, -excess * inverse, middle), middle * inverse);
  const Value<bool> is_larger = open_unit(draws[1]) * (2 + excess) < 1;
  return keep_positive(draws.dtype(), select(is_larger, fma(middle, excess, middle), smaller));
}

template Value<bool> Wald::is_valid<float>(DType) const;
template Value<bool> Wald::is_valid<double>(DType) const;
template Value<float> Wald::operator()(const Draws<float>&) const;
template Value<double> Wald::operator()(const Draws<double>&) const;

}  // namespace variate
