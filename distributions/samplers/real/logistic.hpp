#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Logistic {
  using BuiltIn = Logistic;

  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "logistic",
            .params = {{"loc", &Logistic::loc, range::finite, "the mean"},
                       {"scale", &Logistic::scale, range::non_negative,
                        "the deviation times sqrt(3) / pi"},
                       sampling::method_param(&Logistic::method)},
            .summary = "the log-odds of a uniform probability",
            .support = "all numbers",
            .method = "the inverse CDF of one word",
            .limits = "reaches 22.18 scales on each side; 44.36 in f64",
            .example = "loc=1 scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    sampling::require_scaled_reach(constraints, loc, scale, exponential_reach(constraints.dtype()));
  }

  Spread spread() const { return {loc.number(), scale.number()}; }

  Law law() const {
    const auto log_density = [](Value<double> z) { return -abs(z) - 2 * log1p(exp(-abs(z))); };
    return Law::from_standard_form({log_density})
        .scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    // u and 1 - u are converted separately, so that both tails keep their precision.
    const Value<Real> z = log_of_normal(cast<Real>(draws[0] | 1) / cast<Real>(~draws[0] | 1));
    return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
  }
};

}  // namespace variate
