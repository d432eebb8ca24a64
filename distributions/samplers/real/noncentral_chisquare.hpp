#pragma once

#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/noncentral_core.hpp"
#include "variate/distributions/primitives/noncentral_laws.hpp"

namespace variate {

/// A chi-square plus the square of a shifted normal, or below 1 degree of freedom of two normals.
struct NoncentralChisquare {
  using BuiltIn = NoncentralChisquare;

  Param df;
  Param nonc;
  Param method = RealMethod::direct;

  static Description describe() {
    return {.name = "noncentral_chisquare",
            .params = {{"df", &NoncentralChisquare::df, range::positive_or_underflow,
                        "the degrees of freedom"},
                       {"nonc", &NoncentralChisquare::nonc, range::non_negative,
                        "the sum of the squares of the normals' means"},
                       sampling::method_param(&NoncentralChisquare::method)},
            .summary = "a sum of df squared normals whose means are not 0",
            .support = "above 0",
            .method =
                "a gamma plus a shifted normal's square; for df below 1, an exponential says how "
                "far it is shifted",
            .limits = "values stop at the least normal number, or at 2^-24 in f16",
            .own_bits = own_draws<4>,
            .example = "df=4 nonc=3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_shape(constraints, "df", df);
    sampling::require_shape(constraints, "nonc", nonc);
    constraints.require_reach([&] {
      const double z = normal_reach(constraints.dtype());
      const Value<double> along = sqrt(nonc.as<double>()) + z;
      const Value<double> gamma = sampling::gamma_reach(constraints.dtype(), df.as<double>() * 0.5);
      return (2 * gamma + along * along + z * z) * sampling::rounding_slack;
    });
  }

  Spread spread() const {
    const Number mean = df.number() + nonc.number() + 2;
    return {mean, std::sqrt(2 * (mean + nonc.number()))};
  }

  Law law() const {
    return sampling::noncentral_chisquare_law(sampling::shape_of(df, 0.5),
                                              sampling::shape_of(nonc, 0.5));
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    const Value<Real> half_df = df.as<Real>() * 0.5;
    const sampling::NoncentralAttempt<Real> parts =
        sampling::attempt_noncentral(half_df, nonc.as<Real>(), draws, 3);
    const Value<Real> half_rate = (-0.5 / parts.shape).named("half_rate");
    Var<Real> central(2 * parts.gamma.value, "central");
    if_(parts.shape < 1, [&] {
      // In two factors, since the value may make up for one that would underflow.
      const Value<Real> root = flush_tiny(exp(parts.gamma.decay * half_rate));
      central = flush_tiny(central * root * root);
    });
    return loan.settle(
        {max(central + parts.shifted, least_positive(draws.dtype())), parts.gamma.accepted});
  }
};

}  // namespace variate
