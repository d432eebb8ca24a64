#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Exponential {
  using BuiltIn = Exponential;

  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "exponential",
            .params = {{"scale", &Exponential::scale, range::non_negative, "the mean, or 1 / rate"},
                       sampling::method_param(&Exponential::method)},
            .summary = "the time until an event that has a steady rate",
            .support = "above 0, unless the scale is 0",
            .method = "the inverse CDF of one word",
            .limits = "reaches 22.18 scales; 44.36 in f64",
            .example = "scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    sampling::require_scaled_reach(constraints, 0, scale, exponential_reach(constraints.dtype()));
  }

  Spread spread() const { return {0, scale.number()}; }

  Law law() const {
    return Law::from_standard_form(sampling::exponential_form())
        .scaled(0, sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    return sampling::scale_positive(draws.dtype(), standard_exponential(draws[0]),
                                    scale.as<Real>());
  }
};

}  // namespace variate
