#pragma once

#include <cmath>

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// As in NumPy this is Lomax's form, which starts at 0: add 1 for the classical one.
/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Pareto {
  using BuiltIn = Pareto;

  Param a;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "pareto",
            .params = {{"a", &Pareto::a, range::positive_or_infinite,
                        "the power at which the tail falls"},
                       sampling::method_param(&Pareto::method)},
            .summary = "a power law that starts at 0, also called Lomax",
            .support = "above 0, unless a is infinite",
            .method = "the inverse CDF of one word",
            .limits =
                "values stop at the dtype's greatest; parameters are refused if over about 1 in "
                "1,000 would",
            .example = "a=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape_or_infinity(constraints, "a", a);
    const double least = sampling::least_shape(constraints.dtype(), likely_value);
    sampling::require_light_tail(constraints, a.as<Real>() >= least);
  }

  Spread spread() const { return {0, 1 / a.number()}; }

  Law law() const {
    if (std::isinf(a.number())) {
      return Law::constant(0);
    }
    return sampling::law_of(sampling::exponential_form(),
                            [&](Value<double> y) { return expm1(y / sampling::real_of(a)); });
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> rate = (1 / sampling::as_shape(a.as<Real>())).named("rate");
    const Value<Real> x =
        sampling::keep_positive(draws.dtype(), expm1(standard_exponential(draws[0]) * rate));
    return select(continuous(a.as<Real>() > sampling::greatest_shape<Real>), 0, x);
  }

 private:
  static Number likely_value(Number a) {
    return std::expm1(-std::log(sampling::stopped_share) / a);
  }
};

}  // namespace variate
