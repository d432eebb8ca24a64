#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Power {
  using BuiltIn = Power;

  Param a;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "power",
            .params = {{"a", &Power::a, range::positive_or_infinite, "the CDF's exponent"},
                       sampling::method_param(&Power::method)},
            .summary = "values from 0 to 1 whose CDF is x^a",
            .support = "[0, 1]; the ends only by rounding",
            .method = "the inverse CDF of one word",
            .example = "a=3"};
  }

  Spread spread() const { return {1, 1 / (a.number() + 1)}; }

  Law law() const {
    return sampling::law_of({[](Value<double> y) { return y; }, {.high = 0}},
                            [&](Value<double> y) { return exp(y / sampling::shape_of(a)); });
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> exponent = (1 / sampling::as_shape(a.as<Real>())).named("exponent");
    return flush_tiny(exp(-standard_exponential(~draws[0]) * exponent));
  }
};

}  // namespace variate
