#pragma once

#include <cmath>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_attempts.hpp"
#include "variate/distributions/samplers/count/count_method.hpp"

namespace variate {

/// The rarer outcome is counted: by sequential search below a mean of 16, and from there as in
/// Hörmann, "The generation of binomial random variates" (1993).
struct Binomial {
  using BuiltIn = Binomial;

  Param n;
  Param p;
  Param method = CountMethod::direct;

  static Description describe() {
    return {.name = "binomial",
            .params = {{"n", &Binomial::n, range::count, "the number of trials"},
                       {"p", &Binomial::p, range::probability, "the probability of each success"},
                       {"method", &Binomial::method, range::method,
                        "a table is faster, gives other values, and takes a single n and p"}},
            .summary = "how many of n trials succeed",
            .support = "whole numbers from 0 to n",
            .method =
                "sequential search while n p or n (1 - p) is below 16, then Hörmann's "
                "transformed rejection (1993); or a table, as for discrete",
            .limits =
                "The dtype must hold n, or else n p + 15 + sqrt(225 + 90 n p (1 - p)). A table "
                "takes a variance up to 2^32.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "n=100 p=0.3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const auto of = sampling::DoubleFloat<Real>::of;
    const DType dtype = constraints.dtype();
    const sampling::DoubleFloat<Real> mean = of(n) * of(p);
    const Value<Real> variance = mean.head * of(p).complement().head;
    sampling::require_counts(constraints, of(n) < of(greatest_whole(dtype) + 1) ||
                                              sampling::holds_count_reach(dtype, mean, variance));
  }

  std::optional<Distribution> resolve() const;

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws, method);
    using Precise = sampling::DoubleFloat<Real>;
    using Word = WordOf<Real>;
    const Value<bool> counts_failures = (p.as<Real>() > 0.5).named("counts_failures");
    Precise rare = Precise::choose(counts_failures, Precise::of(p).complement(), Precise::of(p));
    // A mean that no dtype holds is refused or marked, but its attempts must still end.
    const Value<bool> is_held = n.as<Real>() * rare.head <= std::ldexp(1.0, 8 * sizeof(Real));
    rare = Precise::choose(is_held, rare, {0, 0});

    const Attempt attempt = sampling::attempt_binomial(Precise::of(n), rare, draws);
    const Value<Word> count(attempt.value);
    return loan.settle({select(counts_failures, n.as<Word>() - count, count), attempt.accepted});
  }
};

}  // namespace variate
