#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// The floor of an exponential (Devroye, "Non-Uniform Random Variate Generation", 1986, X.2).
///
/// For a small p a float is too coarse to reach every count. But the quotient and the remainder of
/// a geometric by 2^j are independent: one is geometric too, and the other is almost uniform.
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
    const auto least_rate = static_cast<double>(fine_reach / greatest_whole(constraints.dtype()));
    sampling::require_counts(constraints, rate_of<Real>(p) > least_rate);
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Format = ir::FloatFormat<Real>;
    using Word = WordOf<Real>;
    const Value<Real> rate = rate_of<Real>(p);
    if (draws.is_quasi()) {
      return {cast<Word>(standard_exponential(draws[0]) / rate) + 1};
    }
    // The quotient's rate is raised to at least 2^-9, or 2^-27 in f64.
    constexpr Word least_exponent = Format::bias - (sizeof(Real) == 4 ? 9 : 27);
    const Value<Word> exponent = bit_cast<Word>(rate) >> Format::mantissa_width;
    const Value<Word> low_bits = (least_exponent - min(exponent, least_exponent)).named("low_bits");
    const Value<Real> coarse_rate =
        bit_cast<Real>(bit_cast<Word>(rate) + (low_bits << Format::mantissa_width));
    const Value<Word> quotient = cast<Word>(fine_exponential(draws) * (1 / coarse_rate));

    const Value<Word> remainder = (draws[1] & ((Word{1} << low_bits) - 1)).named("remainder");
    const Value<Real> decay = (cast<Real>(remainder) * rate).named("decay");
    // So small a decay needs only two terms of 1 - exp(-decay).
    const Value<bool> is_kept = open_unit(draws[1]) > fma(decay, -0.5, 1) * decay;
    return loan.settle({(quotient << low_bits) + remainder + 1, is_kept});
  }

 private:
  /// A little beyond -log(2^-65), the greatest exponential that is drawn.
  static constexpr double fine_reach = 45.06;

  /// -log(1 - p), and for p = 1 a number so large that every count is 1.
  template <class Real>
  static Value<Real> rate_of(const Param& p) {
    const Value<Real> failure = sampling::DoubleFloat<Real>::of(p).complement().head;
    const Value<Real> of_large = select(failure > 0, -log_of_normal(failure), 2 * fine_reach);
    return select(p.as<Real>() > 0.5, of_large, -log1p(-p.as<Real>())).named("rate");
  }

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
