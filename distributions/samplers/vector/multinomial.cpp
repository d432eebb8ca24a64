#include "variate/distributions/samplers/vector/multinomial.hpp"

#include <cmath>

#include <fmt/core.h>

#include "variate/distributions/model/vector_checks.hpp"
#include "variate/distributions/primitives/conditional_counts.hpp"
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
  const auto share = above / sampling::DoubleFloat<Real>::of(whole);
  return Param::read_by(
      [=](sampling::Conversion conversion, const std::optional<Value<u32>>& /*entry*/) {
        const bool wants_rest = conversion.kind == sampling::Conversion::Kind::rest;
        return (wants_rest ? share.rest : share.head).any();
      });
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

  // The rarer side is drawn, since a probability near 1 has few digits left.
  const auto count = [&](Value<u32> entry, Value<u64> mass, Value<u64> others,
                         Value<Count> trials) {
    const Param rarer = share_of<Real>(min(mass, others), max(mass + others, 1));
    const Value<Count> drawn = row.draw<Count>(Binomial{trials, rarer}, entry);
    return select(mass <= others, drawn, trials - drawn);
  };
  sampling::store_conditional_counts<Real>(row, {mass_at, count}, mass_left, n.as<Count>());
}

template void Multinomial::fill_row<float>(const Row&) const;
template void Multinomial::fill_row<double>(const Row&) const;

}  // namespace variate
