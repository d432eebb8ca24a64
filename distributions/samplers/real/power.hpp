#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

struct Power {
  using BuiltIn = Power;

  Param a;

  static Description describe() {
    return {.name = "power",
            .params = {{"a", &Power::a, range::positive_or_infinite, "the CDF's exponent"}},
            .summary = "values from 0 to 1 whose CDF is x^a",
            .support = "[0, 1]; the ends only by rounding",
            .method = "the inverse CDF of one word",
            .example = "a=3"};
  }

  Spread spread() const { return {1, 1 / (a.number() + 1)}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    const Value<Real> exponent = (1 / sampling::as_shape(a.as<Real>())).named("exponent");
    return flush_tiny(exp(-standard_exponential(~draws[0]) * exponent));
  }
};

}  // namespace variate
