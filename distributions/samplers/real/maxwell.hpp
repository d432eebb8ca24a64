#pragma once

#include <cmath>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// The squares of two of the three normals sum to twice an exponential.
struct Maxwell {
  using BuiltIn = Maxwell;

  Param scale = 1;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "maxwell",
            .params = {{"scale", &Maxwell::scale, range::non_negative,
                        "each normal's standard deviation"},
                       sampling::method_param(&Maxwell::method)},
            .summary = "the length of a vector of three normals",
            .support = "above 0, unless the scale is 0",
            .method = "the root of a squared normal plus twice an exponential",
            .limits = "reaches 9.1 scales; 13.1 in f64",
            .own_bits = own_draws<2>,
            .example = "scale=2"};
  }

  void constrain(const AnyConstraints& constraints) const {
    const double z = normal_reach(constraints.dtype());
    const double reach = std::sqrt(z * z + 2 * exponential_reach(constraints.dtype()));
    sampling::require_scaled_reach(constraints, 0, scale, reach);
  }

  Spread spread() const { return {0, scale.number()}; }

  Law law() const {
    return sampling::law_of(sampling::log_gamma_form(1.5),
                            [](Value<double> y) { return exp(y / 2) * std::numbers::sqrt3; })
        .scaled(0, sampling::real_of(scale));
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> z = standard_normal(draws[0]).named("z");
    const Value<Real> length = sqrt(fma(z, z, 2 * standard_exponential(draws[1]))).named("length");
    return sampling::scale_positive(draws.dtype(), length, scale.as<Real>());
  }
};

}  // namespace variate
