#include "variate/distributions/samplers/count/binomial.hpp"

#include <algorithm>
#include <cmath>

#include "variate/distributions/primitives/count_choice.hpp"
#include "variate/distributions/primitives/count_hat.hpp"
#include "variate/distributions/primitives/count_limits.hpp"
#include "variate/distributions/primitives/count_search.hpp"
#include "variate/distributions/samplers/count/discrete.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {
namespace {

Number variance_of(Number n, Number p) {
  return n * p * (1 - p);
}

/// For a p of at most a half.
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

}  // namespace

Description Binomial::describe() {
  return {.name = "binomial",
          .params = {{"n", &Binomial::n, range::count, "the number of trials"},
                     {"p", &Binomial::p, range::probability, "the probability of each success"},
                     {"method", &Binomial::method, range::one_of(count_methods),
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

void Binomial::check(DType dtype) const {
  const Number variance = variance_of(n.number(), p.number());
  const Number reach = count_reach(n.number() * p.number(), variance);
  require_whole_numbers(dtype, 0, std::min(n.number(), reach));
  if (asks_for_table(method)) {
    require_table_room(variance);
  }
}

template <class Real>
Value<bool> Binomial::is_valid(DType dtype) const {
  const auto of = DoubleFloat<Real>::of;
  const DoubleFloat<Real> mean = of(n) * of(p);
  return of(n) < of(greatest_whole(dtype) + 1) ||
         holds_count_reach(dtype, mean, mean.head * of(p).complement().head);
}

std::optional<Distribution> Binomial::resolve() const {
  if (!asks_for_table(method)) {
    return std::nullopt;
  }
  if (!n.is_number() || !p.is_number()) {
    refuse_table();
  }
  require_table_room(variance_of(n.number(), p.number()));
  const ir::DefaultFloatMode rounding;
  const bool counts_failures = p.number() > 0.5;
  const auto trials = static_cast<double>(n.number());
  const auto rare = static_cast<double>(counts_failures ? 1 - p.number() : p.number());
  const double odds = rare / (1 - rare);
  const auto ratio = [&](double k) { return (trials - k) * odds / (k + 1); };
  CountTable table = tabulate(std::floor((trials + 1) * rare), ratio);
  Number offset = table.first;
  if (counts_failures) {
    std::ranges::reverse(table.weights);
    offset = n.number() - offset - (table.weights.size() - 1);
  }
  return Discrete{Array(std::move(table.weights)), offset};
}

template <class Real>
Attempt Binomial::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  using Precise = DoubleFloat<Real>;
  using Word = WordOf<Real>;
  if (asks_for_table(method)) {
    refuse_table();
  }
  const Value<bool> counts_failures = (p.as<Real>() > 0.5).named("counts_failures");
  Precise rare = Precise::choose(counts_failures, Precise::of(p).complement(), Precise::of(p));
  // A mean that no dtype holds is refused or marked, but its attempts must still end.
  const Value<bool> is_held = n.as<Real>() * rare.head <= std::ldexp(1.0, 8 * sizeof(Real));
  rare = Precise::choose(is_held, rare, {0, 0});

  const Attempt attempt = attempt_binomial(Precise::of(n), rare, draws);
  const Value<Word> count(attempt.value);
  return loan.settle({select(counts_failures, n.as<Word>() - count, count), attempt.accepted});
}

template Value<bool> Binomial::is_valid<float>(DType) const;
template Value<bool> Binomial::is_valid<double>(DType) const;
template Attempt Binomial::operator()(const Draws<float>&) const;
template Attempt Binomial::operator()(const Draws<double>&) const;

}  // namespace variate
