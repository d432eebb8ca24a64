#include "variate/distributions/samplers/count/poisson.hpp"

#include <cmath>

#include "variate/distributions/primitives/count_choice.hpp"
#include "variate/distributions/primitives/count_hat.hpp"
#include "variate/distributions/primitives/count_limits.hpp"
#include "variate/distributions/primitives/count_search.hpp"
#include "variate/distributions/samplers/count/attempt_poisson.hpp"
#include "variate/distributions/samplers/count/discrete.hpp"
#include "variate/ir/support/float_mode.hpp"

namespace variate {

Description Poisson::describe() {
  return {.name = "poisson",
          .params = {{"lam", &Poisson::lam, range::non_negative, "the mean"},
                     {"method", &Poisson::method, range::one_of(count_methods),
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

void Poisson::check(DType dtype) const {
  require_whole_numbers(dtype, 0, count_reach(lam.number(), lam.number()));
  if (asks_for_table(method)) {
    require_table_room(lam.number());
  }
}

template <class Real>
Value<bool> Poisson::is_valid(DType dtype) const {
  return holds_count_reach(dtype, DoubleFloat<Real>::of(lam), lam.as<Real>());
}

std::optional<Distribution> Poisson::resolve() const {
  if (!asks_for_table(method)) {
    return std::nullopt;
  }
  if (!lam.is_number()) {
    refuse_table();
  }
  require_table_room(lam.number());
  const ir::DefaultFloatMode rounding;
  const auto mean = static_cast<double>(lam.number());
  CountTable table = tabulate(std::floor(mean), [&](double k) { return mean / (k + 1); });
  return Discrete{Array(std::move(table.weights)), table.first};
}

template <class Real>
Attempt Poisson::operator()(const Draws<Real>& draws) const {
  const AnyDraws::Loan loan(draws);
  if (asks_for_table(method)) {
    refuse_table();
  }
  return loan.settle(
      attempt_poisson(DoubleFloat<Real>::of(lam), draws[0], draws[1], Acceptance::best));
}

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

template Value<bool> Poisson::is_valid<float>(DType) const;
template Value<bool> Poisson::is_valid<double>(DType) const;
template Attempt Poisson::operator()(const Draws<float>&) const;
template Attempt Poisson::operator()(const Draws<double>&) const;
template Attempt attempt_poisson(DoubleFloat<float>, Value<u32>, Value<u32>, Acceptance);
template Attempt attempt_poisson(DoubleFloat<double>, Value<u64>, Value<u64>, Acceptance);

}  // namespace variate
