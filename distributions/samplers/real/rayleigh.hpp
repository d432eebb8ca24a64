#pragma once

#include <cmath>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Rayleigh {
  using BuiltIn = Rayleigh;

  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "rayleigh",
            .params = {{"scale", &Rayleigh::scale, range::non_negative, "the mode"},
                       sampling::method_param(&Rayleigh::method)},
            .summary = "the length of a vector of two normals",
            .support = "above 0, unless the scale is 0",
            .method = "the inverse CDF of one word",
            .limits = "reaches 6.66 scales; 9.42 in f64",
            .example = "scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    const double reach = std::sqrt(2 * exponential_reach(constraints.dtype()));
    sampling::require_scaled_reach(constraints, 0, scale, reach);
  }

  Spread spread() const { return {0, scale.number()}; }

  Law law() const {
    return sampling::law_of(sampling::log_gamma_form(1),
                            [](Value<double> y) { return exp(y / 2) * std::numbers::sqrt2; })
        .scaled(0, sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> radius = sqrt(2 * standard_exponential(draws[0])).named("radius");
    return sampling::scale_positive(draws.dtype(), radius, scale.as<Real>());
  }
};

}  // namespace variate
