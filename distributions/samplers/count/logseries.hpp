#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/geometric_core.hpp"

namespace variate {

/// A geometric whose probability of success is (1 - p)^u, for a uniform u.
struct Logseries {
  using BuiltIn = Logseries;

  Param p;

  static Description describe() {
    static constexpr Range chance{"0 or more, and below 1", 0, 1};
    return {.name = "logseries",
            .params = {{"p", &Logseries::p, chance, "k has a probability proportional to p^k / k"}},
            .summary = "the logarithmic series, as of the sizes of species",
            .support = "whole numbers from 1",
            .method = "a geometric whose probability of success is random; nothing is rejected",
            .limits = "The dtype must hold 1 - 45.06 / log(p), so i32 takes p up to 1 - 2.1e-8.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "p=0.6"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const auto least_success = sampling::DoubleFloat<Real>::of(p).complement();
    constraints.require(least_success.head > 0,
                        "p = {p} leaves the series without a sum; choose a p below 1");
    const Value<Real> least_rate = sampling::geometric_rate(least_success);
    sampling::require_counts(constraints,
                             sampling::holds_geometric(constraints.dtype(), least_rate));
  }

  template <class Real>
  Value<WordOf<Real>> operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Word = WordOf<Real>;
    // At this floor every count is 1 already.
    const Value<Real> span =
        max(sampling::geometric_rate(sampling::DoubleFloat<Real>::of(p)), 0x1p-80).named("span");
    // -log(1 - exp(-t)), in a form that cancels for no t.
    const Value<Real> rate = log1p(1 / expm1(open_unit(draws[1]) * span)).named("rate");
    const sampling::SplitRate<Real> split = sampling::split_rate(rate);
    const Value<Real> wait = -log_of_normal(sampling::fine_unit(draws, 3));
    Var<Word> failures(cast<Word>(wait / split.coarse_rate), "failures");
    if_(split.low_bits > 0, [&] {
      failures = (failures << split.low_bits) + remainder(draws[2], split.low_bits, rate);
    });
    return failures + 1;
  }

 private:
  /// A number of `bits` bits, with the weights exp(-rate k). Rejecting would favour some rates, so
  /// a coin picks between a number and its mirror image. The weights are so nearly on a line that
  /// all such pairs are equally likely, to 2 parts in 10^6 in f32.
  template <class Real, class Word>
  static Value<Word> remainder(Value<Word> word, Value<Word> bits, Value<Real> rate) {
    const Value<Word> mask = (Word{1} << bits) - 1;
    const Value<Word> number = (word & mask).named("number");
    const Value<Real> beyond_middle = fma(cast<Real>(mask), -0.5, cast<Real>(number));
    const Value<bool> is_mirrored = fma(unit(word), 2, -1) < beyond_middle * rate;
    return select(is_mirrored, mask - number, number);
  }
};

}  // namespace variate
