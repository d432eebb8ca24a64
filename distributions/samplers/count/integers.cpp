#include "variate/distributions/samplers/count/integers.hpp"

#include <fmt/core.h>

#include "variate/distributions/primitives/count_limits.hpp"
#include "variate/distributions/primitives/double_float.hpp"

namespace variate {
namespace {

/// What is taken from `high` to make the greatest value.
int left_out(const Param& endpoint) {
  return endpoint.number() > 0 ? 0 : 1;
}

}  // namespace

Description Integers::describe() {
  return {.name = "integers",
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

void Integers::check(DType dtype) const {
  const Number last = high.number() - left_out(endpoint);
  if (last < low.number()) {
    throw InputError(
        fmt::format("no whole number lies in [{:.0f}, {:.0f}{}; raise high, or lower low",
                    low.number(), high.number(), left_out(endpoint) == 1 ? ')' : ']'));
  }
  require_whole_numbers(dtype, low.number(), last);
}

template <class Real>
Value<bool> Integers::is_valid(DType dtype) const {
  const auto of = DoubleFloat<Real>::of;
  const Value<bool> has_values =
      left_out(endpoint) == 1 ? of(low) < of(high) : !(of(high) < of(low));
  return has_values && !(of(low) < of(least_whole(dtype))) &&
         !(of(greatest_whole(dtype) + left_out(endpoint)) < of(high));
}

template <class Real>
Attempt Integers::operator()(const Draws<Real>& draws) const {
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

template Value<bool> Integers::is_valid<float>(DType) const;
template Value<bool> Integers::is_valid<double>(DType) const;
template Attempt Integers::operator()(const Draws<float>&) const;
template Attempt Integers::operator()(const Draws<double>&) const;

}  // namespace variate
