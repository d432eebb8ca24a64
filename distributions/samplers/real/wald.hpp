#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Michael, Schucany and Haas, "Generating random variates using transformations with multiple
/// roots" (1976).
struct Wald {
  using BuiltIn = Wald;

  Param mean;
  Param scale;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "wald",
        .params = {{"mean", &Wald::mean, range::positive_or_underflow, "the mean"},
                   {"scale", &Wald::scale, range::positive_or_infinite,
                    "often called lambda; the variance is mean^3 / scale"},
                   sampling::method_param(&Wald::method)},
        .summary = "the inverse Gaussian: the time that a drifting walk takes to reach a level",
        .support = "above 0",
        .method =
            "Michael, Schucany and Haas (1976): one of the two roots that a squared normal gives",
        .limits =
            "values stop at the dtype's greatest; parameters are refused if over about 1 in "
            "1,000 would",
        .own_bits = own_draws<2>,
        .example = "mean=1 scale=2"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "mean", mean);
    sampling::require_shape_or_infinity(constraints, "scale", scale);
    // The tail is lighter than that of the larger root, and than that of scale / z^2.
    const Value<Real> skew = mean.as<Real>() / sampling::as_shape(scale.as<Real>());
    const Value<Real> larger_root = sqrt(mean.as<Real>()) * fma(sqrt(skew), likely_z, 1);
    const Number most = greatest(constraints.dtype()) * sampling::rounding_slack;
    const auto most_scale =
        static_cast<double>(most * sampling::stopped_share * sampling::stopped_share);
    sampling::require_light_tail(constraints, larger_root <= static_cast<double>(std::sqrt(most)) ||
                                                  scale.as<Real>() <= most_scale);
  }

  Spread spread() const {
    const Number typical = std::min(mean.number(), scale.number());
    return {typical, typical * std::sqrt(typical / scale.number())};
  }

  Law law() const {
    // For x = mean e^y, the log density is -y / 2 - (scale / mean) (cosh(y) - 1).
    const double ratio =
        std::clamp(sampling::real_of(scale) / sampling::real_of(mean), 0x1p-900, 0x1p200);
    const auto log_density = [=](Value<double> y) {
      const Value<double> rising = sampling::exp_remainder(y);
      return (y + ratio * (rising + sampling::exp_remainder(-y))) / -2;
    };
    return sampling::law_of(
        {.log_density = log_density, .width = 1 / std::sqrt(ratio + 1)},
        [&](Value<double> y) { return sampling::exp_times(y, sampling::real_of(mean)); });
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> lambda = max(scale.as<Real>(), least_kept<Real>).named("lambda");
    const Value<Real> highest_mean = lambda * (std::numeric_limits<Real>::max() * least_headroom);
    const Value<Real> middle =
        min(sampling::as_shape(mean.as<Real>()), highest_mean).named("middle");
    const Value<Real> deviation =
        max(sqrt(middle) / sqrt(lambda) * 0.5, 0x1p-60).named("deviation");
    // The roots are mean * (1 + excess) and mean / (1 + excess). In this form nothing cancels.
    const Value<Real> h = (abs(standard_normal(draws[0])) * deviation).named("h");
    const Value<Real> excess = (2 * h * (h + sqrt(fma(h, h, 1)))).named("excess");
    const Value<Real> inverse = (1 / (1 + excess)).named("inverse");
    const Value<Real> smaller =
        select(excess < 1, fma(middle, -excess * inverse, middle), middle * inverse);
    const Value<bool> is_larger = open_unit(draws[1]) * (2 + excess) < 1;
    const Value<Real> x = sampling::keep_positive(
        draws.dtype(), select(is_larger, fma(middle, excess, middle), smaller));
    // From the CDF's closed form, and since x is proportional to both parameters together.
    return with_slopes(x, [&]() -> std::vector<Slope> {
      const Value<Real> ratio = x / middle;
      const Value<Real> root = sqrt(lambda / x * 0.5);
      const Value<Real> by_mean =
          ratio * ratio * root * scaled_erfc(root * (ratio + 1)) * (2 / std::numbers::inv_sqrtpi);
      return {{middle, by_mean}, {lambda, (x - middle * by_mean) / lambda}};
    });
  }

 private:
  /// The roots are up to z^2 mean / scale times the mean, and that factor's inverse must be normal.
  /// A higher mean changes no value that a word can reach.
  static constexpr double least_headroom = 0x1p-12;
  static constexpr double likely_z = 3.3;
};

}  // namespace variate
