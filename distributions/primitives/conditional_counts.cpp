#include "variate/distributions/primitives/conditional_counts.hpp"

#include <functional>
#include <utility>

#include "variate/distributions/primitives/count_search.hpp"
#include "variate/distributions/primitives/unit_interval.hpp"

namespace variate::sampling {
namespace {

/// The uniform by which a count in the same slot would be searched for.
struct SearchUniform {
  static Description describe() { return {.name = "search_uniform", .own_bits = own_draws<2>}; }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return unit(draws[0]);
  }
};

/// One outcome, whose count is drawn from the trials that those before it have left.
template <class Real>
class Outcome {
 public:
  using Count = WordOf<Real>;

  /// `mass_left` is that of this outcome and all later ones.
  Outcome(const Row& row, const Outcomes<Real>& outcomes, Value<u32> entry, Value<u64> mass,
          Value<u64> mass_left)
      : row_(row), outcomes_(outcomes), entry_(entry), mass_(mass), mass_left_(mass_left) {}

  /// A cheap test, which is false only if the count is 0 for that many trials and for any fewer.
  /// The chance of a 0 is at least 1 - mean, of which a search gives away less than the margin.
  Value<bool> may_come_up(Value<Count> trials) const {
    constexpr double margin = 2 * (1 - CountSearch<Real>::greatest_share);
    const Value<Real> room = (1 - margin) - row_.draw<Real>(SearchUniform{}, entry_);
    // The search is for this count itself only where the sampler does not turn to the other side.
    Value<bool> is_searched = mass_ <= mass_left_ - mass_;
    if (outcomes_.uses_up_mass) {
      is_searched = is_searched && cast<u64>(trials) <= mass_left_ >> 1;
    }
    const Value<bool> is_surely_zero =
        is_searched && cast<Real>(trials) * cast<Real>(mass_) < room * cast<Real>(mass_left_);
    return (trials > 0 && mass_ > 0 && !is_surely_zero).named("may_come_up");
  }

  Value<Count> count(Value<Count> trials) const {
    return outcomes_.count(entry_, mass_, (mass_left_ - mass_).named("others"), trials);
  }

 private:
  const Row& row_;
  const Outcomes<Real>& outcomes_;
  Value<u32> entry_;
  Value<u64> mass_;
  Value<u64> mass_left_;
};

template <class T>
std::pair<Value<T>, Value<bool>> sum_and_any(Value<T> number, Value<bool> condition) {
  return workgroup_reduce(std::pair(number, condition), [](const auto& a, const auto& b) {
    return std::pair(a.first + b.first, a.second || b.second);
  });
}

/// The counts of one outcome for each invocation of a workgroup. Each guesses how many trials are
/// left for it, and draws again until the counts before it agree with the guess. A count seldom
/// moves with a few trials more or less, so that takes a few rounds, and at most one for each.
template <class Real, class Count = WordOf<Real>>
Value<Count> count_together(const Row& row, const Outcomes<Real>& outcomes, Value<u32> entry,
                            Value<u64> mass, Var<u64>& mass_left, Var<Count>& trials_left) {
  const Value<u64> before = (workgroup_scan(mass, std::plus()) - mass).named("before");
  const Outcome<Real> outcome(row, outcomes, entry, mass, mass_left - before);
  const Value<bool> may_come_up = outcome.may_come_up(trials_left);
  const auto [all_mass, has_any] = sum_and_any(mass, may_come_up);
  Var<Count> count(0, "count");
  if_(has_any, [&] {
    const Value<Count> given = trials_left;
    const Value<Real> share_before = cast<Real>(before) / cast<Real>(mass_left.read());
    Var<Count> guess(given - min(cast<Count>(cast<Real>(given) * share_before), given), "guess");
    Var<bool> is_stale(may_come_up, "is_stale");
    loop([&] {
      if_(is_stale, [&] { count = outcome.count(guess); });
      const Value<Count> spent = workgroup_scan(count.read(), std::plus()) - count;
      const Value<Count> left = (given - min(spent, given)).named("left");
      is_stale = may_come_up && left != guess;
      guess = left;
      const auto [all_spent, has_stale] = sum_and_any<Count>(count, is_stale);
      trials_left = given - all_spent;
      break_if(!has_stale);
    });
  });
  mass_left -= all_mass;
  return count;
}

template <class Real, class Count = WordOf<Real>>
Value<Count> count_alone(const Row& row, const Outcomes<Real>& outcomes, Value<u32> entry,
                         Value<u64> mass, Var<u64>& mass_left, Var<Count>& trials_left) {
  const Outcome<Real> outcome(row, outcomes, entry, mass, mass_left);
  Var<Count> count(0, "count");
  if_(outcome.may_come_up(trials_left), [&] { count = outcome.count(trials_left); });
  trials_left -= count;
  mass_left -= mass;
  return count;
}

}  // namespace

template <class Real>
void store_conditional_counts(const Row& row, const Outcomes<Real>& outcomes, Value<u64> all_mass,
                              Value<WordOf<Real>> trials) {
  Var<u64> mass_left(all_mass, "mass_left");
  Var<WordOf<Real>> trials_left(trials, "trials_left");
  const auto count = row.team_size().comptime() == 1U ? count_alone<Real> : count_together<Real>;
  for_<u32>(0, row.size(), row.team_size(), [&](Value<u32> first) {
    const Value<u32> k = first + row.member();
    const Value<u32> inside = min(k, row.size() - 1);
    const Value<u64> mass = select(k == inside, outcomes.mass_at(inside), 0);
    row.store(k, count(row, outcomes, inside, mass, mass_left, trials_left));
  });
}

template void store_conditional_counts(const Row&, const Outcomes<float>&, Value<u64>, Value<u32>);
template void store_conditional_counts(const Row&, const Outcomes<double>&, Value<u64>, Value<u64>);

}  // namespace variate::sampling
