#include "variate/distributions/primitives/count_attempts.hpp"

#include <cmath>

#include "variate/distributions/primitives/count_hat.hpp"
#include "variate/distributions/primitives/count_search.hpp"

namespace variate::sampling {
namespace {

/// `if_small()` where the mean is below `least_rejection_mean`, and elsewhere `if_large()`.
template <class Real>
Attempt by_mean(Value<Real> mean, const std::function<Attempt()>& if_small,
                const std::function<Attempt()>& if_large) {
  Var<WordOf<Real>> count(0, "count");
  Var<bool> accepted(false, "accepted");
  const auto keep = [&](const Attempt& attempt) {
    count = Value<WordOf<Real>>(attempt.value);
    accepted = attempt.accepted;
  };
  if_(mean < least_rejection_mean, [&] { keep(if_small()); }, [&] { keep(if_large()); });
  return {count, accepted};
}

}  // namespace

template <class Real>
Attempt attempt_poisson(DoubleFloat<Real> mean, Value<WordOf<Real>> first_word,
                        Value<WordOf<Real>> second_word, Acceptance acceptance) {
  // A mean that no dtype holds is refused or marked, but its attempts must still end.
  mean = DoubleFloat<Real>::choose(mean.head <= std::ldexp(1.0, 8 * sizeof(Real)), mean, {0, 0});
  const auto share =
      acceptance == Acceptance::even ? std::optional(CountHat<Real>::least_share) : std::nullopt;
  const CountSearch<Real> search(
      -mean.head, [&](Value<Real> /*k*/) { return mean.head; },
      share.value_or(CountSearch<Real>::greatest_share));
  const CountHat<Real> hat(mean, 0, share);
  const Value<Real> anchor_middle = hat.anchor() + 0.5;

  const auto by_rejection = [&] {
    const auto candidate = hat.propose(first_word, second_word);
    const Value<Real> middle = (anchor_middle + candidate.step).named("middle");
    const Value<Real> log_weight = log_count_weight(middle, mean.head, candidate.distance);
    return Attempt(candidate.count, middle > 0 && candidate.passes(log_weight));
  };
  return by_mean(mean.head, [&] { return search.attempt(first_word, second_word); }, by_rejection);
}

template <class Real>
Attempt attempt_binomial(const DoubleFloat<Real>& n, const DoubleFloat<Real>& p,
                         const Draws<Real>& draws) {
  const Value<WordOf<Real>> first_word = draws[0];
  const Value<WordOf<Real>> second_word = draws[1];
  const Value<Real> odds = (p.head / (1 - p.head)).named("odds");
  const CountSearch<Real> search(n.head * log1p(-p.head),
                                 [&](Value<Real> k) { return (n.head - k) * odds; });

  const DoubleFloat<Real> np = n * p;
  const auto mean = DoubleFloat<Real>::sum(np.head, np.rest + p.head);
  const CountHat<Real> hat(mean, p.head);
  const Value<Real> failures_mean = (n.head - mean.head + 1).named("failures_mean");
  const Value<Real> anchor_successes = hat.anchor() + 0.5;
  const Value<Real> anchor_failures = n.head - hat.anchor() + 0.5;

  const auto by_rejection = [&] {
    const auto candidate = hat.propose(first_word, second_word);
    const Value<Real> successes = (anchor_successes + candidate.step).named("successes");
    const Value<Real> failures = (anchor_failures - candidate.step).named("failures");
    const Value<Real> log_weight = log_count_weight(successes, mean.head, candidate.distance) +
                                   log_count_weight(failures, failures_mean, -candidate.distance);
    const Value<bool> is_possible = successes > 0 && failures > 0;
    return Attempt(candidate.count, is_possible && candidate.passes(log_weight));
  };
  return by_mean(np.head, [&] { return search.attempt(first_word, second_word); }, by_rejection);
}

template Attempt attempt_poisson(DoubleFloat<float>, Value<u32>, Value<u32>, Acceptance);
template Attempt attempt_poisson(DoubleFloat<double>, Value<u64>, Value<u64>, Acceptance);
template Attempt attempt_binomial(const DoubleFloat<float>&, const DoubleFloat<float>&,
                                  const Draws<float>&);
template Attempt attempt_binomial(const DoubleFloat<double>&, const DoubleFloat<double>&,
                                  const Draws<double>&);

}  // namespace variate::sampling
