#pragma once

#include <cmath>

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Weibull {
  using BuiltIn = Weibull;

  Param a;
  Param method = RealMethod::direct;

  static Description describe() {
    static constexpr Range shape{"0 or more", 0, range::infinity};
    return {.name = "weibull",
            .params = {{"a", &Weibull::a, shape, "the shape"},
                       sampling::method_param(&Weibull::method)},
            .summary = "lifetimes: an exponential to the power 1 / a",
            .support = "above 0, unless a is 0",
            .method = "the inverse CDF of one word",
            .limits =
                "values stop at the dtype's greatest; parameters are refused if over about 1 in "
                "1,000 would",
            .example = "a=1.5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const double least = sampling::least_shape(constraints.dtype(), likely_value);
    sampling::require_light_tail(constraints, a.ceiling<Real>() == 0 || a.as<Real>() >= least);
  }

  Spread spread() const { return a.number() == 0 ? Spread{0, 0} : Spread{1, 1 / a.number()}; }

  Law law() const {
    if (a.number() == 0) {
      return Law::constant(0);
    }
    return sampling::law_of(sampling::log_gamma_form(1),
                            [&](Value<double> y) { return exp(y / sampling::shape_of(a)); });
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> power = (1 / sampling::as_shape(a.as<Real>())).named("power");
    const Value<Real> x = exp(log_of_normal(standard_exponential(draws[0])) * power);
    return select(continuous(a.as<Real>() == 0), 0, sampling::keep_positive(draws.dtype(), x));
  }

 private:
  static Number likely_value(Number a) {
    return std::pow(-std::log(sampling::stopped_share), 1 / a);
  }
};

}  // namespace variate
