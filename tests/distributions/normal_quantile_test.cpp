#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include <boost/math/special_functions/erf.hpp>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "variate/distributions/primitives/standard_normal.hpp"

namespace variate::test {
namespace {

constexpr double max_f32_error = 4.9e-7;
constexpr double max_f32_central_error = 2.6e-7;
constexpr double max_f32_cdf_error = 8.3e-8;
constexpr double max_f64_ulps = 4;

template <class Word>
using RealOf = std::conditional_t<sizeof(Word) == 4, float, double>;

template <class Word>
constexpr int width = std::numeric_limits<Word>::digits;

template <class Word>
constexpr Word middle = Word{1} << (width<Word> - 1);

const auto quantile = [](auto word) { return standard_normal(word); };

template <class Word>
long double exact_quantile(Word word) {
  if (word >= middle<Word>) {
    return -exact_quantile<Word>(~word);
  }
  const long double twice_p = std::ldexp(static_cast<long double>(word | 1), 1 - width<Word>);
  return -std::numbers::sqrt2_v<long double> * boost::math::erfc_inv(twice_p);
}

/// In rising order: words on both sides of each join of two cubics, words of every distance from
/// the ends and from the middle, and the complement of each.
template <class Word>
std::vector<Word> sample(int draws = 3000) {
  std::vector<Word> words;
  const auto add = [&](Word word) { words.insert(words.end(), {word, static_cast<Word>(~word)}); };
  for (int shift = 0; shift <= width<Word> - 4; ++shift) {
    for (Word leading = 0; leading < 16; ++leading) {
      const Word float_step = Word{1} << std::max(shift - 20, 0);
      add(leading << shift);
      add((leading << shift) - 1);
      add((leading << shift) - float_step);
    }
  }
  // The words with the largest errors that searches have found.
  add(width<Word> == 32 ? 0x9ff5 : 0x8172);
  std::mt19937_64 random(1);
  for (int i = 0; i < draws; ++i) {
    add(static_cast<Word>(random()));
    add(static_cast<Word>(random()) >> (i % width<Word>));
    add(middle<Word> + (static_cast<Word>(random()) >> (i % width<Word>)));
  }
  std::ranges::sort(words);
  return words;
}

template <class Word, class Error>
Worst worst_of(const Device& device, const std::vector<Word>& words, const Error& error) {
  const auto results = map_on<RealOf<Word>>(device, quantile, words);
  Worst worst;
  for (std::size_t i = 0; i < words.size(); ++i) {
    worst.note(error(results[i], exact_quantile(words[i])), words[i]);
  }
  return worst;
}

void check_f64(const Device& device, const std::vector<u64>& words) {
  const auto ulps = [](double z, long double exact) { return ulp_error(z, exact); };
  report("normal f64, ulps", worst_of(device, words, ulps), max_f64_ulps);
}

/// Measured in the word's own tail, where a double has digits to spare.
double cdf_error(u32 word, float z) {
  const bool is_lower = word < middle<u32>;
  const double tail = ((is_lower ? word : ~word) | 1) * 0x1p-32;
  return std::abs(std::erfc((is_lower ? -z : z) / std::numbers::sqrt2) / 2 - tail);
}

/// To first order, which is within 1e-12 here and far quicker than inverting the CDF.
double absolute_error(u32 word, float z) {
  const double density = std::exp(-0.5 * z * z) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return cdf_error(word, z) / density;
}

void sweep_f32(const Device& device, u32 stride) {
  const auto check = [&](const char* what, const WordFunction& function, const Measure& measure,
                         double bound) {
    report(fmt::format("normal f32 in steps of {}, {}", stride, what),
           sweep(device, stride, function, measure), bound);
  };
  const auto central_error = [](u32 word, float z) {
    return std::abs(z) < 2 ? absolute_error(word, z) : 0;
  };
  check("absolute error", quantile, absolute_error, max_f32_error);
  check("absolute error within 2 of the mean", quantile, central_error, max_f32_central_error);
  check("CDF error", quantile, cdf_error, max_f32_cdf_error);

  const auto faults = [](Value<u32> word) {
    const auto z = standard_normal(word);
    const auto falls = z < standard_normal(max(word, 1) - 1);
    return cast<float>(falls || z == 0 || z != -standard_normal(~word));
  };
  check("falls, zeros or asymmetries", faults, [](u32, float count) { return count; }, 0);
}

TEST_CASE("the f32 normal quantile is accurate") {
  const auto distance = [](float z, long double exact) {
    return static_cast<double>(std::abs(z - exact));
  };
  report("normal f32, absolute error", worst_of(reference(), sample<u32>(), distance),
         max_f32_error);
  sweep_f32(reference(), 200'003);
}

TEST_CASE("the f64 normal quantile is accurate") {
  check_f64(reference(), sample<u64>());
}

TEST_CASE("the f32 normal quantile never falls") {
  CHECK(std::ranges::is_sorted(map_on<float>(reference(), quantile, sample<u32>())));
}

TEST_CASE("the words that round to a probability of one half give the value of their middle") {
  const std::vector<u32> words = {middle<u32> - 64, middle<u32> - 1};
  const auto expected = static_cast<double>(exact_quantile(u64{middle<u32> - 32} << 32));
  for (const float z : map_on<float>(reference(), quantile, words)) {
    CHECK(ulp_error(z, expected) <= 0.5);
  }
}

TEST_CASE_TEMPLATE("the normal quantile is antisymmetric and never 0", Word, u32, u64) {
  const auto results = map_on<RealOf<Word>>(reference(), quantile, sample<Word>());
  const auto lower_half = std::span(results).first(results.size() / 2);
  CHECK(std::ranges::max(lower_half) < 0);
  CHECK(std::equal(lower_half.begin(), lower_half.end(), results.rbegin(),
                   [](auto lower, auto upper) { return lower == -upper; }));
}

TEST_CASE_TEMPLATE("the normal quantile gives the same bits everywhere", Word, u32, u64) {
  const std::vector<Word> words = sample<Word>();
  const auto expected = map_on<RealOf<Word>>(reference(), quantile, words);
  for (const Device& device : other_devices()) {
    if (std::same_as<Word, u64> && !device.info().has_f64) {
      continue;
    }
    INFO(device.info().name);
    const auto results = map_on<RealOf<Word>>(device, quantile, words);
    CHECK(first_difference(results, expected) == words.size());
  }
}

TEST_SUITE("long" * doctest::skip()) {
  TEST_CASE("the f32 normal quantile is right for every word") {
    sweep_f32(Device::open("cpu"), 1);
  }

  TEST_CASE("the f64 normal quantile is accurate on a large sample") {
    check_f64(Device::open("cpu"), sample<u64>(1'000'000));
  }
}

}  // namespace
}  // namespace variate::test
