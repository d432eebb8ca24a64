#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/count_attempts.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"

namespace variate {

/// A Poisson whose mean is a gamma (Devroye, "Non-Uniform Random Variate Generation", 1986, X.4).
struct NegativeBinomial {
  using BuiltIn = NegativeBinomial;

  Param n;
  Param p;

  static Description describe() {
    static constexpr Range chance{"above 0 and at most 1", 0, 1, true};
    return {
        .name = "negative_binomial",
        .params = {{"n", &NegativeBinomial::n, range::positive_or_underflow,
                    "the number of successes, which need not be whole"},
                   {"p", &NegativeBinomial::p, chance, "the probability of each success"}},
        .summary = "the number of failures before n successes",
        .support = "whole numbers from 0",
        .method = "a Poisson whose mean is a gamma",
        .limits =
            "The dtype must hold the Poisson's counts at the greatest gamma. For n up to 1 "
            "that is 42 (1 - p) / p at most, or 92 (1 - p) / p in 64 bits. In 32 bits, 1 - p below "
            "3e-8 is rounded to 24 bits, which moves the mean by up to 6 parts in 10^8.",
        .output = Output::count,
        .own_bits = own_draws<4>,
        .example = "n=3.5 p=0.3"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const DType dtype = constraints.dtype();
    const Value<Real> odds = sampling::DoubleFloat<Real>::of(p).complement().head / p.as<Real>();
    const Value<Real> mean = sampling::gamma_reach(dtype, n.as<Real>()) * odds;
    sampling::require_counts(constraints, sampling::count_reach(mean, mean) <
                                              static_cast<double>(greatest_whole(dtype) + 1));
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    const sampling::DoubleFloat<Real> shape{max(n.as<Real>(), least_kept<Real>), n.rest<Real>()};
    const auto chance = sampling::DoubleFloat<Real>::of(p);
    const Value<Real> odds = (chance.complement().head / chance.head).named("odds");
    const Value<Real> rate = (-1 / shape.head).named("rate");
    const sampling::GammaAttempt<Real> gamma =
        sampling::attempt_gamma(shape.head, draws[0], draws[1]);
    Var<Real> mean(gamma.value * odds, "mean");
    if_(shape.head < 1, [&] { mean = mean * flush_tiny(exp(gamma.decay * rate)); });

    // With a large n the gamma hardly varies, so the product's rounding would not average out.
    const Value<Real> rounding = select(shape.head < 1, 0, fma(gamma.value, odds, -mean));
    const sampling::DoubleFloat<Real> precise{mean,
                                              fma(mean, lost_share(shape, chance, odds), rounding)};
    const Attempt count =
        sampling::attempt_poisson(precise, draws[2], draws[3], sampling::Acceptance::even);
    return loan.settle({count.value, gamma.accepted && count.accepted});
  }

 private:
  /// The part of the mean n (1 - p) / p that is lost by rounding n, and the odds to `odds`. With a
  /// large n the counts are so close together that it would show.
  template <class Real>
  static Value<Real> lost_share(const sampling::DoubleFloat<Real>& n,
                                const sampling::DoubleFloat<Real>& p, Value<Real> odds) {
    const sampling::DoubleFloat<Real> q = p.complement();
    const Value<Real> residue = fma(-odds, p.head, q.head) + fma(-odds, p.rest, q.rest);
    return select(q.head > 0, n.rest / n.head + residue / q.head, 0).named("lost_share");
  }
};

}  // namespace variate
