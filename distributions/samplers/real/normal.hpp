#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Normal {
  using BuiltIn = Normal;

  Param loc = 0;
  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "normal",
            .params = {{"loc", &Normal::loc, range::finite, "the mean"},
                       {"scale", &Normal::scale, range::non_negative, "the standard deviation"},
                       sampling::method_param(&Normal::method)},
            .summary = "the Gaussian bell",
            .support = "within 6.23 deviations of the mean; 9.08 in f64",
            .method = "the inverse CDF of one word",
            .example = "loc=1 scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    sampling::require_scaled_reach(constraints, loc, scale, normal_reach(constraints.dtype()));
  }

  Spread spread() const { return {loc.number(), scale.number()}; }

  Law law() const {
    return Law::from_standard_form(sampling::normal_form())
        .scaled(sampling::real_of(loc), sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> z = standard_normal(draws[0]);
    const Value<Real> mean = loc.as<Real>();
    const Value<Real> deviation = scale.as<Real>();
    // A compiler must keep the fma for the sake of a -0, which z never is.
    return mean.comptime() == 0 && deviation.comptime() == 1 ? z
                                                             : shift_and_scale(z, mean, deviation);
  }
};

}  // namespace variate
