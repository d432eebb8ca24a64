#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_attempts.hpp"
#include "variate/distributions/samplers/count/count_method.hpp"

namespace variate {

/// Sequential search below a mean of 16. From there Hörmann, "The transformed rejection method for
/// generating Poisson random variables" (1993), with the hat that binomials use.
struct Poisson {
  using BuiltIn = Poisson;

  Param lam = 1;
  Param method = CountMethod::direct;

  static Description describe() {
    return {.name = "poisson",
            .params = {{"lam", &Poisson::lam, range::non_negative, "the mean"},
                       {"method", &Poisson::method, range::method,
                        "a table is faster, gives other values, and takes a single lam"}},
            .summary = "how many of many rare events happen",
            .support = "whole numbers from 0",
            .method =
                "sequential search below lam = 16, then Hörmann's transformed rejection "
                "(1993); or a table, as for discrete",
            .limits =
                "The dtype must hold lam + 15 + sqrt(225 + 90 lam). A table takes lam up to "
                "2^32.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "lam=10"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const auto mean = sampling::DoubleFloat<Real>::of(lam);
    sampling::require_counts(constraints,
                             sampling::holds_count_reach(constraints.dtype(), mean, mean.head));
  }

  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    return loan.settle(sampling::attempt_poisson(sampling::DoubleFloat<Real>::of(lam), draws[0],
                                                 draws[1], sampling::Acceptance::best));
  }
};

}  // namespace variate
