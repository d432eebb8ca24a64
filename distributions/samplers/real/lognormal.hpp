#pragma once

#include <algorithm>
#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/ir/math/extended.hpp"

namespace variate {

/// By inversion: Devroye, "Non-Uniform Random Variate Generation" (1986), section II.2.
struct Lognormal {
  using BuiltIn = Lognormal;

  Param mean = 0;
  Param sigma = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "lognormal",
            .params = {{"mean", &Lognormal::mean, range::finite, "the mean of the logarithm"},
                       {"sigma", &Lognormal::sigma, range::non_negative,
                        "the deviation of the logarithm"},
                       sampling::method_param(&Lognormal::method)},
            .summary = "products of many factors: the exponential of a normal",
            .support = "above 0",
            .method = "the inverse CDF of one word",
            .limits =
                "values stop at the dtype's greatest; parameters are refused if over about 1 in "
                "1,000 would",
            .example = "sigma=0.5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    // In coarse steps, so that the source does not depend on the last bits of the host's library.
    const auto greatest_log =
        static_cast<double>(std::ceil(std::log(greatest(constraints.dtype())) * 1024 + 1) / 1024);
    const Value<Real> likely_log = fma(sigma.as<Real>(), likely_z, mean.as<Real>());
    sampling::require_light_tail(constraints, likely_log <= greatest_log);
    constraints.require(max(abs(mean.as<Real>()), sigma.as<Real>()) < greatest_exponent,
                        "no dtype can hold values as small as exp(mean); raise mean above -4096");
  }

  Spread spread() const {
    const Number median = std::exp(mean.number());
    return {median, median * std::min(sigma.number(), Number{1})};
  }

  Law law() const {
    const double root = sampling::exact_exp(sampling::real_of(mean) / 2);
    if (sigma.number() == 0) {
      return Law::constant(root * root);
    }
    return sampling::law_of(sampling::normal_form(), [&](Value<double> z) {
      const Value<double> half = sampling::exp_times(z * (sampling::real_of(sigma) / 2),
                                                     std::max(root, least_kept<double>));
      return half * half;
    });
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const DType dtype = draws.dtype();
    const Value<Real> z = standard_normal(draws[0]).named("z");
    // One ulp of a large exponent is many of the value, so what its rounding lost is put back.
    const Value<Real> head = fma(z, sigma.as<Real>(), mean.as<Real>()).named("head");
    const Value<Real> tail =
        (fma(z, sigma.as<Real>(), mean.as<Real>() - head) + mean.rest<Real>()).named("tail");
    // A device's own exp would not do either, since its error grows with the exponent.
    const Value<Real> x = bit_cast<Real>(ir::scaled_exp<Real>({head, tail}, 1));
    return sampling::keep_positive(dtype, differentiated_as(x, [&] { return exp(head); }));
  }

 private:
  static constexpr double likely_z = 3.09;
  /// An exponent far beyond any float's, yet small enough that its rounding error is small.
  static constexpr double greatest_exponent = 0x1p12;
};

}  // namespace variate
