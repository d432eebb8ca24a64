#include "variate/distributions/samplers/vector/multinomial.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/model/vector_checks.hpp"
#include "variate/distributions/primitives/count_search.hpp"
#include "variate/distributions/samplers/count/binomial.hpp"

namespace variate {
namespace {

/// How far from 1 the probabilities may sum: a softmax in bf16 is nearly this far off.
constexpr double slack = 0.01;

/// Probabilities are scaled by this to integers, so that the mass that is left is always exact.
constexpr double whole_mass = 0x1p62;

/// The most trials: what the dtype holds, and a binomial takes.
u64 most_trials(DType dtype) {
  return static_cast<u64>(std::min(greatest_whole(dtype), Number{0x1p62}));
}

/// part / whole, with the digits that a mean of billions needs.
template <class Real>
Param share_of(Value<u64> part, Value<u64> whole) {
  const auto above = sampling::DoubleFloat<Real>::of(part);
  const auto below = sampling::DoubleFloat<Real>::of(whole);
  const Value<Real> head = (above.head / below.head).named("share");
  const Value<Real> lost = fma(-head, below.head, above.head) + fma(-head, below.rest, above.rest);
  // A smaller rest moves no count, and its products might be subnormal.
  const Value<Real> rest = select(abs(lost) >= below.head * 0x1p-68, lost / below.head, 0);
  return Param::read_by(
      [=](sampling::Conversion conversion, const std::optional<Value<u32>>& /*entry*/) {
        return (conversion.kind == sampling::Conversion::Kind::rest ? rest : head).any();
      });
}

/// The uniform by which a binomial in the same slot would search for its count.
struct SearchUniform {
  static Description describe() {
    return {.name = "search_uniform", .own_bits = Binomial::describe().own_bits};
  }

  template <class Real>
  Value<Real> operator()(const Draws<Real>& draws) const {
    return unit(draws[0]);
  }
};

/// One outcome, whose count is a binomial of the trials that those before it have left.
template <class Real>
class Outcome {
 public:
  using Count = WordOf<Real>;

  /// `mass_left` is that of this outcome and all later ones.
  Outcome(const Row& row, Value<u32> entry, Value<u64> mass, Value<u64> mass_left)
      : row_(row), entry_(entry), mass_(mass), mass_left_(mass_left) {}

  /// A cheap test, which is false only if the count is 0 for that many trials and for any fewer.
  /// The chance of a 0 is at least 1 - mean, of which a search gives away less than the margin.
  Value<bool> may_come_up(Value<Count> trials) const {
    constexpr double margin = 2 * (1 - sampling::CountSearch<Real>::greatest_share);
    const Value<Real> room = (1 - margin) - row_.draw<Real>(SearchUniform{}, entry_);
    const Value<bool> is_surely_zero =
        mass_ <= mass_left_ - mass_ &&
        cast<Real>(trials) * cast<Real>(mass_) < room * cast<Real>(mass_left_);
    return (trials > 0 && mass_ > 0 && !is_surely_zero).named("may_come_up");
  }

  /// The rarer side is drawn, since a probability near 1 has few digits left.
  Value<Count> count(Value<Count> trials) const {
    const Value<u64> others = (mass_left_ - mass_).named("others");
    const Param rarer = share_of<Real>(min(mass_, others), max(mass_left_, 1));
    const Value<Count> drawn = row_.draw<Count>(Binomial{trials, rarer}, entry_);
    return select(mass_ <= others, drawn, trials - drawn);
  }

 private:
  const Row& row_;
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
Value<Count> count_together(const Row& row, Value<u32> entry, Value<u64> mass, Var<u64>& mass_left,
                            Var<Count>& trials_left) {
  const Value<u64> before = (workgroup_scan(mass, std::plus()) - mass).named("before");
  const Outcome<Real> outcome(row, entry, mass, mass_left - before);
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
Value<Count> count_alone(const Row& row, Value<u32> entry, Value<u64> mass, Var<u64>& mass_left,
                         Var<Count>& trials_left) {
  const Outcome<Real> outcome(row, entry, mass, mass_left);
  Var<Count> count(0, "count");
  if_(outcome.may_come_up(trials_left), [&] { count = outcome.count(trials_left); });
  trials_left -= count;
  mass_left -= mass;
  return count;
}

}  // namespace

Description Multinomial::describe() {
  return {
      .name = "multinomial",
      .params = {{"n", &Multinomial::n, range::count, "the number of trials"},
                 {"pvals", &Multinomial::pvals, range::probability, "each outcome's probability",
                  1}},
      .summary = "how often each outcome comes up in n trials",
      .support = "counts that sum to n, and 0 where the probability is 0",
      .method = "a binomial for each outcome, from the trials and the probability that are left",
      .limits =
          "pvals must sum to 1 within 1%, and are then rounded down to multiples of 2^-62 and "
          "scaled to sum to 1; n is at most 2^62",
      .output = Output::count,
      .own_bits = Binomial::describe().own_bits,
      .sample = Sample::vector,
      .example = "n=20 pvals=0.3,0.2,0.5"};
}

void Multinomial::check(DType dtype) const {
  check_each_vector("pvals", pvals, [&](u64 start) {
    const Number sum = sum_of_vector(pvals.array(), start);
    if (std::abs(sum - 1) > slack) {
      throw InputError(fmt::format("sums to {:.6g}, not 1; divide it by its sum", sum));
    }
  });
  if (!n.is_on_host()) {
    return;
  }
  const Number trials = n.is_array() ? n.array().greatest() : n.number();
  if (trials > most_trials(dtype)) {
    const DType wider = trials <= most_trials(DType::i32) ? DType::i32 : DType::i64;
    throw InputError(fmt::format("{} cannot count {:.0f} trials; {}", dtype_text(dtype), trials,
                                 trials > most_trials(DType::i64)
                                     ? "n is at most 2^62"
                                     : "use the dtype " + dtype_text(wider)));
  }
}

template <class Real>
void Multinomial::fill_row(const Row& row) const {
  using Count = WordOf<Real>;
  const auto mass_at = [&](Value<u32> k) { return (pvals[k].fraction() >> 1).named("mass"); };
  const auto least_sum = static_cast<u64>(whole_mass * (1 - 1.001 * slack));
  const auto most_sum = static_cast<u64>(whole_mass * (1 + 1.001 * slack));

  const auto add = [&](Value<u64> a, Value<u64> b) { return min(a + b, most_sum + 1); };
  Var<u64> mass_left(0, "mass_left");
  row.for_each(row.size(), [&](Value<u32> k) { mass_left = add(mass_left, mass_at(k)); });
  mass_left = row.reduce<u64>(mass_left, add);
  row.require(mass_left >= least_sum && mass_left <= most_sum);
  row.require(n.as<u64>() <= most_trials(row.dtype()) && n.as<float>() <= 0x1p62);

  Var<Count> trials_left(n.as<Count>(), "trials_left");
  const auto count = row.team_size().comptime() == 1U ? count_alone<Real> : count_together<Real>;
  for_<u32>(0, row.size(), row.team_size(), [&](Value<u32> first) {
    const Value<u32> k = first + row.member();
    const Value<u32> inside = min(k, row.size() - 1);
    const Value<u64> mass = select(k == inside, mass_at(inside), 0);
    row.store(k, count(row, inside, mass, mass_left, trials_left));
  });
}

template void Multinomial::fill_row<float>(const Row&) const;
template void Multinomial::fill_row<double>(const Row&) const;

}  // namespace variate
