#pragma once

#include <bit>
#include <numbers>

#include "variate/distributions/draw/sampler.hpp"
#include "variate/distributions/primitives/geometric_core.hpp"

namespace variate {

/// By rejection from a hat that is flat on each octave [2^j, 2^(j + 1)). Then j is a geometric, cut
/// off at the dtype's last octave, and the lower bits are random, so no count is too large for a
/// float to reach. About 69% of the attempts are accepted for an a near 1, and more for a larger
/// one.
struct Zipf {
  using BuiltIn = Zipf;

  Param a;

  static Description describe() {
    // The constraint excludes 1, since an a that is above it may round to it.
    static constexpr Range exponent{"above 1", 1, range::infinity};
    return {.name = "zipf",
            .params = {{"a", &Zipf::a, exponent, "k has a probability proportional to k^-a"}},
            .summary = "ranks under a power law",
            .support = "whole numbers from 1",
            .method = "a geometric picks the octave, and rejection the number within it",
            .limits =
                "Values that the dtype cannot count to are rejected, as in NumPy, so the law is "
                "that of the values up to there, and each dtype has values of its own.",
            .output = Output::count,
            .own_bits = own_draws<2>,
            .example = "a=2.5"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    constraints.require(excess<Real>() > 0,
                        "a = {a} leaves the series without a sum; choose an a above 1");
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Format = ir::FloatFormat<Real>;
    using Word = WordOf<Real>;
    const auto most = static_cast<Word>(greatest_whole(draws.dtype()));
    const int octaves = std::bit_width(most);
    const Value<Real> power = clamp(excess<Real>(), 0x1p-60, greatest_excess).named("power");
    const Value<Real> rate = (power * std::numbers::ln2).named("rate");
    // The octave is counted back from the end, which cancels for no rate. No uniform is so small
    // that it could tell a farther end from this one.
    const Value<Real> end = min((sampling::fine_reach + 3) / rate, octaves).named("end");
    const Value<Real> growth = expm1(rate * end).named("growth");
    const Value<Real> back = log1p(sampling::fine_unit(draws, 3) * growth);
    const Value<Word> octave =
        cast<Word>(cast<i32>(clamp(fma(back, -1 / rate, end), 0, octaves - 1))).named("octave");

    // The test needs the upper bits of word 1, so a long number takes a word of its own.
    const Value<Word> test_word = draws[1];
    Var<Word> low_word(test_word, "low_word");
    if_(octave > Format::width * 3 / 8, [&] { low_word = draws[2]; });
    const Value<Word> first = Word{1} << octave;
    const Value<Word> count = (first | (low_word & (first - 1))).named("count");
    const Value<Real> ratio =
        bit_cast<Real>(bit_cast<Word>(cast<Real>(count)) - (octave << Format::mantissa_width));
    const Value<bool> is_kept = open_unit(test_word) < exp(log_of_normal(ratio) * (-1 - power));
    return loan.settle({count, is_kept && count <= most});
  }

 private:
  /// From here on every value is 1.
  static constexpr double greatest_excess = 100;

  /// a - 1, with all its digits.
  template <class Real>
  Value<Real> excess() const {
    const Value<Real> whole = a.as<Real>() - 1;
    return select(whole < greatest_excess, whole + a.rest<Real>(), greatest_excess);
  }
};

}  // namespace variate
