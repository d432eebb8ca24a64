#include "variate/distributions/samplers/count/negative_binomial.hpp"

#include "variate/distributions/primitives/count_limits.hpp"
#include "variate/distributions/primitives/gamma_core.hpp"
#include "variate/distributions/samplers/count/attempt_poisson.hpp"
#include "variate/distributions/samplers/count/poisson.hpp"
#include "variate/distributions/samplers/real/normal.hpp"

namespace variate {
namespace {

/// The part of the mean n (1 - p) / p that is lost by rounding n, and the odds to `odds`. With a
/// large n the counts are so close together that it would show.
template <class Real>
Value<Real> lost_share(const DoubleFloat<Real>& n, const DoubleFloat<Real>& p, Value<Real> odds) {
  const DoubleFloat<Real> q = p.complement();
  const Value<Real> residue = fma(-odds, p.head, q.head) + fma(-odds, p.rest, q.rest);
  return select(q.head > 0, n.rest / n.head + residue / q.head, 0).named("lost_share");
}

}  // namespace

Description NegativeBinomial::describe() {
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

void NegativeBinomial::check(DType dtype) const {
  require_shape(dtype, "n", n.number());
  const Number mean = gamma_reach(dtype, n.number()) * (1 - p.number()) / p.number();
  require_whole_numbers(dtype, 0, count_reach(mean, mean));
}

template <class Real>
Value<bool> NegativeBinomial::is_valid(DType dtype) const {
  const Value<Real> shape = n.as<Real>();
  const Value<Real> d = select(shape < 1, shape + 1, shape) - 1.0 / 3;
  const Value<Real> root = 1 + static_cast<double>(normal_reach(dtype) / 3) / sqrt(d);
  const Value<Real> odds = DoubleFloat<Real>::of(p).complement().head / p.as<Real>();
  const Value<Real> mean = d * root * root * root * odds;
  return count_reach(mean, mean) < static_cast<double>(greatest_whole(dtype) + 1);
}

template <class Real>
Attempt NegativeBinomial::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  const DoubleFloat<Real> shape{max(n.as<Real>(), least_kept<Real>), n.rest<Real>()};
  const auto chance = DoubleFloat<Real>::of(p);
  const Value<Real> odds = (chance.complement().head / chance.head).named("odds");
  const Value<Real> rate = (-1 / shape.head).named("rate");
  const GammaAttempt<Real> gamma = attempt_gamma(shape.head, draws[0], draws[1]);
  Var<Real> mean(gamma.value * odds, "mean");
  if_(shape.head < 1, [&] { mean = mean * flush_tiny(exp(gamma.decay * rate)); });

  // With a large n the gamma hardly varies, so the product's rounding would not average out.
  const Value<Real> rounding = select(shape.head < 1, 0, fma(gamma.value, odds, -mean));
  const DoubleFloat<Real> precise{mean, fma(mean, lost_share(shape, chance, odds), rounding)};
  const Attempt count = attempt_poisson(precise, draws[2], draws[3], Acceptance::even);
  return loan.settle({count.value, gamma.accepted && count.accepted});
}

template Value<bool> NegativeBinomial::is_valid<float>(DType) const;
template Value<bool> NegativeBinomial::is_valid<double>(DType) const;
template Attempt NegativeBinomial::operator()(const Draws<float>&) const;
template Attempt NegativeBinomial::operator()(const Draws<double>&) const;

}  // namespace variate
