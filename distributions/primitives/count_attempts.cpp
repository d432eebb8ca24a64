#include "variate/distributions/primitives/count_attempts.hpp"

#include <cmath>

#include "variate/distributions/primitives/count_hat.hpp"
#include "variate/distributions/primitives/count_search.hpp"
#include "variate/ir/math/library_call.hpp"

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

/// The log of the probability that n items include none of m marked ones, if `others` is the
/// population less n and m. These are Stirling's four terms, regrouped so that none is large.
template <class Real>
Value<Real> log_of_no_overlap(Value<Real> n, Value<Real> m, Value<Real> others) {
  const Value<Real> neither = (others + 0.5).named("neither");
  const Value<Real> all = (neither + n + m).named("all");
  Value<Real> sum = neither * log1p(n * m / (all * neither));
  sum = fma(n, log1p(-m / all), sum);
  sum = fma(m, log1p(-n / all), sum);
  sum = sum + stirling_excess(all);
  sum = sum + stirling_excess(neither);
  sum = sum - stirling_excess(neither + n);
  return sum - stirling_excess(neither + m);
}

/// The overlap of n taken items and m marked ones, each at most half of the population.
///
/// It is a sum of independent coins, with nearly the shape of the binomial that has its variance
/// and skew, so that one's hat covers it. Its weight is a product of four Poisson weights: for the
/// items that are both taken and marked, only taken, only marked, and neither.
template <class Real>
Attempt attempt_overlap(Value<WordOf<Real>> taken, Value<WordOf<Real>> marked,
                        Value<WordOf<Real>> population, const Draws<Real>& draws) {
  using Precise = DoubleFloat<Real>;
  const Value<WordOf<Real>> first_word = draws[0];
  const Value<WordOf<Real>> second_word = draws[1];
  const Value<Real> n = cast<Real>(taken).named("n");
  const Value<Real> m = cast<Real>(marked).named("m");
  const Value<Real> others = cast<Real>(population - taken - marked).named("others");
  const Value<Real> log_of_first =
      call({ir::name_with_dtype<Real>("log_of_no_overlap"), {"n", "m", "others"}},
           log_of_no_overlap<Real>, n, m, others);
  const CountSearch<Real> search(
      log_of_first, [&](Value<Real> k) { return (n - k) * (m - k) / (others + (k + 1)); });

  const Precise whole = Precise::of(population);
  const Precise total = Precise::sum(whole.head, whole.rest + 2);
  const Precise marked_share = Precise::of(marked + 1) / total;
  const Precise mean = Precise::of(taken + 1) * marked_share;
  const Value<Real> p = ((n + 1) / total.head).named("p");
  const Value<Real> q = marked_share.head.named("q");
  const Value<Real> unmarked_mean = ((n + 1) * (1 - q)).named("unmarked_mean");
  const Value<Real> untaken_mean = ((m + 1) * (1 - p)).named("untaken_mean");
  const Value<Real> apart = (1 - p) * (1 - q);
  const Value<Real> neither_mean = (total.head * apart).named("neither_mean");
  const Value<Real> like_p = fma(p, 1 - 2 * q, q).named("like_p");
  const CountHat<Real> hat(mean, like_p, sqrt(mean.head * apart).named("deviation"), std::nullopt);
  const Value<Real> anchor_both = hat.anchor() + 0.5;
  const Value<Real> anchor_unmarked = n - hat.anchor() + 0.5;
  const Value<Real> anchor_untaken = m - hat.anchor() + 0.5;
  const Value<Real> anchor_neither = others + anchor_both;

  const auto by_rejection = [&] {
    const auto candidate = hat.propose(first_word, second_word);
    const Value<Real> both = (anchor_both + candidate.step).named("both");
    const Value<Real> unmarked = (anchor_unmarked - candidate.step).named("unmarked");
    const Value<Real> untaken = (anchor_untaken - candidate.step).named("untaken");
    const Value<Real> neither = (anchor_neither + candidate.step).named("neither");
    Value<Real> log_weight = log_count_weight(both, mean.head, candidate.distance);
    log_weight = log_weight + log_count_weight(unmarked, unmarked_mean, -candidate.distance);
    log_weight = log_weight + log_count_weight(untaken, untaken_mean, -candidate.distance);
    log_weight = log_weight + log_count_weight(neither, neither_mean, candidate.distance);
    const Value<bool> is_possible = min(both, min(unmarked, untaken)) > 0;
    return Attempt(candidate.count, is_possible && candidate.passes(log_weight));
  };
  return by_mean(
      n * m / max(whole.head, 1), [&] { return search.attempt(first_word, second_word); },
      by_rejection);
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

template <class Real>
Attempt attempt_hypergeometric(Value<WordOf<Real>> good, Value<WordOf<Real>> bad,
                               Value<WordOf<Real>> sample, const Draws<Real>& draws) {
  using Word = WordOf<Real>;
  bad = min(bad, ~good);
  const Value<Word> population = (good + bad).named("population");
  sample = min(sample, population);
  // The rarer kind is counted, in the smaller of the sample and what it leaves.
  const Value<Word> taken = min(sample, population - sample).named("taken");
  const Attempt attempt = attempt_overlap(taken, min(good, bad).named("marked"), population, draws);
  const Value<Word> overlap(attempt.value);
  const Value<Word> good_taken = select(good <= bad, overlap, taken - overlap).named("good_taken");
  return {select(taken == sample, good_taken, good - good_taken), attempt.accepted};
}

template Attempt attempt_hypergeometric(Value<u32>, Value<u32>, Value<u32>, const Draws<float>&);
template Attempt attempt_hypergeometric(Value<u64>, Value<u64>, Value<u64>, const Draws<double>&);
template Attempt attempt_poisson(DoubleFloat<float>, Value<u32>, Value<u32>, Acceptance);
template Attempt attempt_poisson(DoubleFloat<double>, Value<u64>, Value<u64>, Acceptance);
template Attempt attempt_binomial(const DoubleFloat<float>&, const DoubleFloat<float>&,
                                  const Draws<float>&);
template Attempt attempt_binomial(const DoubleFloat<double>&, const DoubleFloat<double>&,
                                  const Draws<double>&);

}  // namespace variate::sampling
