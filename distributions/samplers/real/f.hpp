#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// The ratio of two gammas, each over its mean:
/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct F {
  using BuiltIn = F;

  Param dfnum;
  Param dfden;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "f",
        .params = {{"dfnum", &F::dfnum, range::positive_or_infinite,
                    "the numerator's degrees of freedom"},
                   {"dfden", &F::dfden, range::positive_or_infinite,
                    "the denominator's degrees of freedom"},
                   sampling::method_param(&F::method)},
        .summary = "the ratio of two estimates of one variance",
        .support = "above 0",
        .method = "the ratio of two gammas, with the factors for small shapes kept as logarithms",
        .limits =
            "values stop at the dtype's greatest; parameters are refused if over about 1 in "
            "1,000 would",
        .own_bits = own_draws<4>,
        .example = "dfnum=5 dfden=12"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const double least = sampling::least_shape(constraints.dtype(), likely_value);
    sampling::require_light_tail(constraints, dfden.as<Real>() >= least);
  }

  Spread spread() const { return {1, std::sqrt(2 / dfnum.number() + 2 / dfden.number())}; }

  Law law() const {
    return sampling::law_of(
        sampling::log_ratio_form(sampling::shape_of(dfnum, 0.5), sampling::shape_of(dfden, 0.5)),
        [](Value<double> y) { return exp(y); });
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> upper = sampling::as_shape(dfnum.as<Real>() * 0.5).named("upper");
    const Value<Real> lower = sampling::as_shape(dfden.as<Real>() * 0.5).named("lower");
    const sampling::GammaAttempt<Real> above = sampling::attempt_gamma(upper, draws[0], draws[1]);
    const sampling::GammaAttempt<Real> below = sampling::attempt_gamma(lower, draws[2], draws[3]);

    // Dividing by a shape below 1 might overflow, so that joins the decays in the exponent.
    const Value<Real> offset =
        ((log_of_normal(min(lower, 1)) - log_of_normal(min(upper, 1))) * 0.5).named("offset");
    const Value<Real> upper_rate = (-0.5 / upper).named("upper_rate");
    const Value<Real> lower_rate = (0.5 / lower).named("lower_rate");
    Var<Real> x(above.value * (1 / max(upper, 1)) / (below.value * (1 / max(lower, 1))), "x");
    if_(min(upper, lower) < 1, [&] {
      const Value<Real> root =
          exp(fma(above.decay, upper_rate, fma(below.decay, lower_rate, offset)));
      x = x * root * root;
    });
    const Value<Real> value =
        differentiated_as(sampling::keep_positive<Real>(draws.dtype(), x), [&] {
          return sampling::keep_finite(draws.dtype(), exp(above.log_ratio(upper, below, lower)));
        });
    return loan.settle({value, above.accepted && below.accepted});
  }

 private:
  /// A gamma of shape k is below x with a probability of about x^k / k!, and a shape above 1 only
  /// makes the ratio's tail lighter.
  static Number likely_value(Number dfden) {
    const Number k = std::min(dfden / 2, Number{1});
    return k * std::pow(sampling::stopped_share * std::tgamma(k + 1), -1 / k);
  }
};

}  // namespace variate
