#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"
#include "variate/distributions/samplers/real/gamma.hpp"

namespace variate {

/// A gamma of shape df / 2 and scale 2:
/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000).
struct Chisquare {
  using BuiltIn = Chisquare;

  Param df;
  Param method = RealMethod::direct;

  static Description describe() {
    return {
        .name = "chisquare",
        .params = {{"df", &Chisquare::df, range::positive_or_underflow, "the degrees of freedom"},
                   sampling::method_param(&Chisquare::method)},
        .summary = "a sum of df squared normals",
        .support = "above 0",
        .method = "a gamma of shape df / 2 and scale 2",
        .limits = "values stop at the least normal number, or at 2^-24 in f16",
        .own_bits = own_draws<2>,
        .example = "df=4"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    sampling::require_computable(constraints, "df",
                                 df.as<Real>() * 0.5 <= sampling::greatest_shape<Real>);
    constraints.require_reach([&] {
      return sampling::gamma_reach(constraints.dtype(), df.as<double>() * 0.5) *
             sampling::rounding_slack * 2;
    });
  }

  Spread spread() const { return Gamma{df.number() / 2, 2}.spread(); }

  Law law() const { return Gamma{sampling::shape_of(df, 0.5), 2}.law(); }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    return Gamma{df.as<Real>() * 0.5, 2, method}(draws);
  }
};

}  // namespace variate
