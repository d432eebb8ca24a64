#pragma once

#include "variate/distributions/draw/sampler.hpp"

namespace variate {

/// Lemire, "Fast random integer generation in an interval" (2019).
struct Integers {
  using BuiltIn = Integers;

  Param low = 0;
  Param high;
  Param endpoint = Param::comptime(0);

  static Description describe() {
    return {
        .name = "integers",
        .params = {{"low", &Integers::low, range::whole, "the least value"},
                   {"high", &Integers::high, range::whole, "the end"},
                   {"endpoint", &Integers::endpoint, range::boolean, "whether high is a value"}},
        .summary = "whole numbers, all equally likely",
        .support = "[low, high), or [low, high] with the endpoint",
        .method = "Lemire's multiplication with rejection (2019), which has no bias",
        .limits =
            "The dtype must hold every value. With quasi-random points there is no "
            "rejection, so shares differ by up to 2^-64, or 2^-32 with sobol32.",
        .output = Output::count,
        .example = "low=-3 high=7"};
  }

  template <class Real>
  void constrain(const Constraints<Real>& constraints) const {
    if (std::same_as<Real, float> && constraints.is_on_host()) {
      // Pairs of floats would take two close 64-bit bounds for an empty interval.
      constrain(Constraints<double>(constraints));
      return;
    }
    const auto of = sampling::DoubleFloat<Real>::of;
    const DType dtype = constraints.dtype();
    const bool is_open = left_out(endpoint) == 1;
    constraints.require(is_open ? of(low) < of(high) : !(of(high) < of(low)),
                        std::string("no whole number lies in [{low}, {high}") +
                            (is_open ? ")" : "]") + "; raise high, or lower low");
    constraints.require_of_dtype(!(of(low) < of(least_whole(dtype))),
                                 "{dtype} cannot hold every whole number as far as {low}");
    constraints.require_of_dtype(!(of(greatest_whole(dtype) + left_out(endpoint)) < of(high)),
                                 "{dtype} cannot hold every whole number up to {high}");
  }

  template <class Real>
  Attempt operator()(const Draws<Real>& draws) const {
    const AnyDraws::Loan loan(draws);
    using Word = WordOf<Real>;
    // The full range wraps to 0.
    const Value<Word> size =
        (high.as<Word>() - low.as<Word>() + (1 - left_out(endpoint))).named("size");
    const auto value_at = [&](Value<Word> word, Value<Word> scaled) {
      return bit_cast<std::make_signed_t<Word>>(low.as<Word>() + select(size == 0, word, scaled));
    };
    if (draws.is_quasi()) {
      return {value_at(draws[0], cast<Word>(mul_hi(draws.word64(0), cast<u64>(size))))};
    }
    const Value<Word> surplus = ((0 - size) % size).named("surplus");
    Value<Word> word = draws[0];
    // Up to half of all words are rejected, and a retry has 128 bits for the price of one word.
    for (int k = 1; draws.is_retry() && k < static_cast<int>(16 / sizeof(Word)); ++k) {
      word = select(word * size >= surplus, word, draws[k]);
    }
    return loan.settle({value_at(word, mul_hi(word, size)), word * size >= surplus});
  }

 private:
  /// `high` minus the greatest value.
  static int left_out(const Param& endpoint) { return endpoint.number() > 0 ? 0 : 1; }
};

}  // namespace variate
