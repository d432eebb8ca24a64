#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Gumbel {
  using BuiltIn = Gumbel;

  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "gumbel",
            .params = {{"loc", &Gumbel::loc, range::finite, "the mode"},
                       {"scale", &Gumbel::scale, range::non_negative,
                        "the deviation times sqrt(6) / pi"},
                       sampling::method_param(&Gumbel::method)},
            .summary = "the greatest of many values that have light tails",
            .support = "all numbers",
            .method = "the inverse CDF of one word",
            .limits = "reaches from -3.10 to 22.18 scales; from -3.79 to 44.36 in f64",
            .example = "loc=1 scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    sampling::require_scaled_reach(constraints, loc, scale, exponential_reach(constraints.dtype()));
  }

  Spread spread() const { return {loc.number(), scale.number()}; }

  Law law() const {
    return Law::from_standard_form({[](Value<double> z) { return -z - exp(-z); }})
        .scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> z = -log_of_normal(standard_exponential(~draws[0]));
    return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
  }
};

}  // namespace variate
