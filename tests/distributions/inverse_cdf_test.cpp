#include <algorithm>
#include <cmath>
#include <utility>

#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/accuracy.hpp"
#include "tests/support/cdf_error.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

bool is_inverse_cdf(const Distribution& distribution) {
  const Family& family = distribution.family();
  if (family.description.output != Output::real || family.name() == "stochastic_round") {
    return false;
  }
  const auto with_sobol = [&] {
    fill_kernel(distribution, DType::f64, DeviceKind::cpu, {.engine = "sobol64"});
  };
  return test::input_error(with_sobol) == "nothing was thrown";
}

/// Words at every distance from both ends of their range.
Line<u32> ladder_block(const KeyArg& key, Value<u32> low, Value<u32> high) {
  const Line<u32> words = default_engine().block(key, low, high);
  const Value<u32> near_end = words[0] >> (words[1] % 40 * 4 / 5);
  return {select(words[2] % 2 == 0, near_end, ~near_end)};
}

/// By how many ulps of the nearer tail's probability a value misses its word's probability, beyond
/// what two ulps of its own explain.
template <class Real>
double tail_error(const test::Cdf& cdf, WordOf<Real> word, bool is_paired, Real x) {
  using Limits = std::numeric_limits<Real>;
  const Number point = is_paired ? static_cast<Number>(word | 1) : word + 0.5L;
  const Number u = std::ldexp(point, -8 * static_cast<int>(sizeof(Real)));
  // A tiny scale's values are multiples of 8 times the least normal number.
  const Number slack = Number{2} * Limits::epsilon() * std::abs(x) + 8 * Limits::min();
  const Number below = x == -Limits::max() || x == Limits::min() ? 0 : cdf(x - slack);
  const Number above = x == Limits::max() ? 1 : cdf(x + slack);
  // The reference has 64 bits, which bounds how well it knows the upper tail.
  const Number miss = std::max(below - u, u - above) - 0x1p-58L;
  return static_cast<double>(miss / std::min(u, 1 - u) / Limits::epsilon());
}

TEST_CASE_TEMPLATE("inverse CDFs keep their relative precision in both tails", Real, float,
                   double) {
  static const Engine ladder{.name = "ladder", .block = ladder_block};
  const Device device = Device::best();
  const auto filled = [&](const Distribution& distribution, DType dtype) {
    return test::filled(device, distribution, dtype, 2000, {}, {.engine = ladder});
  };
  using Word = WordOf<Real>;
  const std::vector<Word> words = Buffer<Word>(filled(Bits{}, dtype_of<Word>())).read();
  for (const test::Case& row : test::cases()) {
    // The uniform has even steps instead.
    if (std::ranges::count(test::dtypes_of(row), dtype_of<Real>()) == 0 ||
        row.distribution.family().name() == "uniform" || !is_inverse_cdf(row.distribution)) {
      continue;
    }
    const std::vector<Real> values =
        Buffer<Real>(filled(row.distribution, dtype_of<Real>())).read();
    // A word stands for the middle of its pair, or in laplace for its own middle.
    const bool is_paired = row.distribution.family().name() != "laplace";
    test::Worst worst;
    for (std::size_t k = 0; k < words.size(); ++k) {
      worst.note(tail_error(row.cdf, words[k], is_paired, values[k]), words[k]);
    }
    INFO(test::label(row.distribution, dtype_of<Real>()), " at the word ", worst.input);
    CHECK(worst.error < 64);
  }
}

/// Prints a Markdown table, with each distribution's first row.
void check_cdf_errors(u64 words) {
  fmt::print("| distribution | largest CDF error, over {} words |\n|---|---|\n", words);
  const Family* previous = nullptr;
  for (const test::Case& row : test::cases()) {
    const Family* family = &row.distribution.family();
    if (std::exchange(previous, family) != family && is_inverse_cdf(row.distribution)) {
      const double error = test::largest_cdf_error(row.distribution, row.cdf, words);
      fmt::print("| `{}` | {:.2g} |\n", test::label(row.distribution, DType::f32), error);
      CHECK(error < 5e-7);
    }
  }
}

TEST_CASE("the largest CDF error is that of a planted shift") {
  const auto cdf = [](Number x) { return -std::expm1(-x); };
  // A scale of 1 + d moves the CDF by d / e at most, and one run of words starts near there.
  const double error = test::largest_cdf_error(Exponential{1.0001}, cdf, 9 << 20);
  CHECK(error * 1e4 == doctest::Approx(std::exp(-1)).epsilon(0.01));
}

TEST_CASE("inverse CDFs are accurate on every word" * doctest::test_suite("long") *
          doctest::skip()) {
  check_cdf_errors(test::long_size(u64{1} << 32));
}

}  // namespace
}  // namespace variate
