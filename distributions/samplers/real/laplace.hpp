#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/folded_word.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Laplace {
  using BuiltIn = Laplace;

  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "laplace",
            .params = {{"loc", &Laplace::loc, range::finite, "the mean"},
                       {"scale", &Laplace::scale, range::non_negative, "the mean distance from it"},
                       sampling::method_param(&Laplace::method)},
            .summary = "an exponential on each side of a peak",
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
    return Law::from_standard_form({[](Value<double> z) { return -abs(z); }})
        .scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<bool> is_lower = sampling::is_lower_half(draws[0]).named("is_lower");
    const Value<Real> distance = standard_exponential(select(is_lower, ~draws[0], draws[0]) << 1);
    const Value<Real> z = select(is_lower, -distance, distance);
    return shift_and_scale(z.named("z"), loc.as<Real>(), scale.as<Real>());
  }
};

}  // namespace variate
