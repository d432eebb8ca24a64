#pragma once

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/geometric_core.hpp"

namespace variate {

/// The floor of an exponential (Devroye, "Non-Uniform Random Variate Generation", 1986, X.2).
struct Geometric {
  using BuiltIn = Geometric;

  Param p;

  static Description describe() {
    static constexpr Range chance{"above 0 and at most 1", 0, 1, true};
    return {.name = "geometric",
            .params = {{"p", &Geometric::p, chance, "the probability of each success"}},
            .summary = "the number of trials up to the first success",
            .support = "whole numbers from 1",
            .method = "the whole part of an exponential; for a small p, the low bits by rejection",
            .limits =
                "The dtype must hold 1 - 45.06 / log(1 - p), so i32 takes p from 2.1e-8. With "
                "quasi-random points there is no rejection, and counts beyond about 2^20 in "
                "f32 or 2^49 in f64 are coarse.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "p=0.25"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    const Value<Real> rate = sampling::geometric_rate(sampling::DoubleFloat<Real>::of(p));
    sampling::require_counts(constraints, sampling::holds_geometric(constraints.dtype(), rate));
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Word = WordOf<Real>;
    const Value<Real> rate = sampling::geometric_rate(sampling::DoubleFloat<Real>::of(p));
    if (draws.is_quasi()) {
      return {cast<Word>(standard_exponential(draws[0]) / rate) + 1};
    }
    const auto [low_bits, coarse_rate] = sampling::split_rate(rate);
    const Value<Word> quotient = cast<Word>(fine_exponential(draws) * (1 / coarse_rate));

    const Value<Word> remainder = (draws[1] & ((Word{1} << low_bits) - 1)).named("remainder");
    const Value<Real> decay = (cast<Real>(remainder) * rate).named("decay");
    // So small a decay needs only two terms of 1 - exp(-decay).
    const Value<bool> is_kept = open_unit(draws[1]) > fma(decay, -0.5, 1) * decay;
    return loan.settle({(quotient << low_bits) + remainder + 1, is_kept});
  }

 private:
  /// An exponential whose tail is as fine as 64 bits make it, for a p near 1.
  template <class Real>
  static Value<Real> fine_exponential(const Draws<Real>& draws) {
    if constexpr (std::same_as<Real, float>) {
      return -log_of_normal((cast<float>(~draws[0]) + open_unit(draws[1])) * 0x1p-32);
    } else {
      return -log_of_normal(open_unit(~draws[0]));
    }
  }
};

}  // namespace variate
