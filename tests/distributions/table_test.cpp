#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/accuracy.hpp"
#include "tests/support/cdf_error.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using Real = Value<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Key key{.seed = 19, .stream = 3};

Number normal_cdf(Number z) {
  return std::erfc(-z / std::numbers::sqrt2_v<Number>) / 2;
}

struct Known {
  std::string name;
  Distribution distribution;
  test::Cdf cdf;
  std::vector<DType> dtypes = {DType::f32, DType::f64};
};

Distribution by_table(Distribution distribution) {
  distribution.set("method", RealMethod::table);
  return distribution;
}

std::vector<Known> catalogue_rows() {
  std::vector<Known> rows;
  for (const test::Case& row : test::cases()) {
    if (row.distribution.family().law != nullptr) {
      rows.push_back({test::label(row.distribution, DType::f32), by_table(row.distribution),
                      row.cdf, test::dtypes_of(row)});
    }
  }
  return rows;
}

Law two_peaks(double far, double width, std::vector<double> points = {}) {
  const auto log_density = [=](Real x) {
    const Real first = x * x / -2;
    const Real second = ((x - far) / width) * ((x - far) / width) / -2 - std::log(width / 2);
    return max(first, second) + log1p(exp(-abs(first - second)));
  };
  return Law::from_log_density(log_density, {}, std::move(points));
}

test::Cdf two_peaks_cdf(double far, double width) {
  return [=](Number x) { return (normal_cdf(x) + 2 * normal_cdf((x - far) / width)) / 3; };
}

const std::vector<Known>& own_rows() {
  const auto unit = [](Number x) { return std::clamp<Number>(x, 0, 1); };
  const auto bell = [](Real x) { return x * x / -2; };
  const auto gamma_cdf = [](Number x) { return boost::math::gamma_p(0.05L, std::max(x, 0.0L)); };
  const std::vector all = {DType::f16, DType::bf16, DType::f32, DType::f64};
  static const std::vector<Known> rows = {
      {"a bell", Law::from_log_density(bell), normal_cdf, all},
      {"a bell, from a host function with a large constant",
       Law::from_log_density([](double x) { return -x * x / 2 - 1e4; }), normal_cdf},
      {"a pole at 0", Law::from_log_density([](Real x) { return -0.95 * log(x) - x; }, {.low = 0}),
       gamma_cdf, all},
      {"the catalogue's pole", Gamma{.shape = 0.05, .method = RealMethod::table}, gamma_cdf, all},
      {"poles at both ends",
       Law::from_log_density([](Real x) { return -0.95 * (log(x) + log(1 - x)); }, {0, 1}),
       [=](Number x) { return boost::math::ibeta(0.05L, 0.05L, unit(x)); }},
      {"a pole inside",
       Law::from_log_density([](Real x) { return log(abs(x - 3)) / -2; }, {2, 7}, {3}),
       [](Number x) { return (1 + std::copysign(std::sqrt(std::abs(x - 3)), x - 3)) / 3; }},
      {"a heavy tail", Law::from_log_density([](Real x) { return -1.25 * log1p(x); }, {.low = 0}),
       [](Number x) { return -std::expm1(-std::log1p(std::max(x, 0.0L)) / 4); }},
      {"a narrow peak far from 0",
       Law::from_log_density([=](Real x) { return bell((x - 123456) * 8); }),
       [](Number x) { return normal_cdf((x - 123456) * 8); }},
      {"two modes", two_peaks(6, 0.5), two_peaks_cdf(6, 0.5), all},
      {"two modes with a gulf between", two_peaks(5000, 0.1), two_peaks_cdf(5000, 0.1)},
      {"a spike on a bell", two_peaks(1.234, 1e-3), two_peaks_cdf(1.234, 1e-3)},
      {"a needle that is pointed out",
       two_peaks(1.234, 1e-7, {1.234}),
       two_peaks_cdf(1.234, 1e-7),
       {DType::f64}},
      {"a density with a step and a gap",
       Law::from_log_density(
           [](double x) { return x < 0.3   ? 0
                                 : x < 0.7 ? -infinity
                                           : std::numbers::ln2; }, {0, 1}),
       [=](Number x) {
         return (std::min<Number>(unit(x), 0.3) + 2 * std::max<Number>(unit(x) - 0.7, 0)) /
                (0.3 + 2 * (1 - Number{0.7}));
       }},
      {"a CDF", Law::from_cdf([](Real x) { return sigmoid(x - 40); }),
       [](Number x) { return 1 / (1 + std::exp(40 - x)); }},
      {"a CDF with a jump",
       Law::from_cdf([](double x) { return x < 1 ? x / 4 : (x + 2) / 4; }, {0, 2}),
       [](Number x) { return std::clamp<Number>(x < 1 ? x / 4 : (x + 2) / 4, 0, 1); }},
      {"a histogram with an empty bin", Law::from_histogram({1, 0, 5, 2}, {-1, 0, 2, 2.5, 10}),
       [=](Number x) {
         return (unit(x + 1) + 5 * unit((x - 2) * 2) + 2 * unit((x - 2.5) / 7.5)) / 8;
       },
       all},
      {"a truncated histogram", Law::from_histogram({1, 3}, {0, 1, 2}).truncated(0.5, 1.5),
       [=](Number x) { return (unit(2 * x - 1) + 3 * unit(2 * x - 2)) / 4; }},
      {"a far tail of a bell", Law::from_log_density(bell).truncated(30, 31),
       [](Number x) {
         return (normal_cdf(-30) - normal_cdf(-x)) / (normal_cdf(-30) - normal_cdf(-31));
       }},
      {"a truncated gamma", Gamma{2, 3}.law().truncated(100, infinity),
       [](Number x) {
         return 1 - boost::math::gamma_q(2.0L, x / 3) / boost::math::gamma_q(2.0L, 100 / 3.0L);
       }},
  };
  return rows;
}

/// Rising fractions of 2^64: some at every distance from both ends, and runs of neighbours around
/// the places where a table's cells meet.
const std::vector<u64>& rising_words() {
  static const std::vector<u64> words = [] {
    std::vector<u64> all;
    for (u64 k = 0; k < 400; ++k) {
      const u64 random = (k + 1) * 0x9e3779b97f4a7c15;
      all.insert(all.end(), {random, random >> (k % 64), ~(random >> (k % 64))});
    }
    for (int shift = 40; shift < 60; ++shift) {
      for (u64 cell = 16; cell < 32; ++cell) {
        for (const i64 step : {-129, -64, -2, -1, 0, 1, 64, 128}) {
          const u64 near = (cell << shift) + step * (i64{1} << 32) + step * 512;
          all.insert(all.end(), {near, ~near});
        }
      }
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }();
  return words;
}

/// The values of those words. Sobol's point 1 is the first direction vector of each dimension.
std::vector<double> values_of_rising_words(const Distribution& distribution, DType dtype) {
  static const SobolDirections directions = [] {
    std::vector<u64> vectors(64 * rising_words().size());
    for (std::size_t k = 0; k < rising_words().size(); ++k) {
      vectors[64 * k] = rising_words()[k];
    }
    return SobolDirections(vectors);
  }();
  const u64 count = rising_words().size();
  return test::numbers_of(test::filled(
      Device::best(), distribution, dtype, count, {},
      {.first = count, .engine = "sobol64", .dimensions = count, .directions = directions}));
}

/// The error of a value as a share of what is promised, beyond what the dtype's rounding explains.
double relative_miss(const test::Cdf& cdf, DType dtype, u64 word, Number x) {
  const Number u = std::ldexp(word + 0.5L, -64);
  const Number most = greatest(dtype);
  const Number step = std::max(ceiling_in(dtype, std::abs(x) * (1 + 0x1p-60L)) - std::abs(x),
                               4 * least_positive(dtype));
  // The host's own doubles are rounded too, and a value at an end may have been moved there.
  const Number slack = dtype == DType::f64 ? 16 * step : step;
  // Boost's CDFs throw outside their supports, which end at 0 or 1.
  const auto cdf_or = [&](Number place, Number outside) {
    try {
      return cdf(place);
    } catch (const std::domain_error&) {
      return outside;
    }
  };
  const Number below = x <= -most ? 0 : cdf_or(x - slack, 0);
  const Number above = x >= most ? 1 : cdf_or(x + slack, 1);
  const Number absolute = dtype == DType::f64 ? 1e-12 : dtype == DType::f32 ? 1e-7 : 0x1p-16;
  return static_cast<double>(std::max(below - u, u - above) /
                             std::min(absolute, 1e-3L * std::max(std::min(u, 1 - u), 0x1p-32L)));
}

void check_words(const std::vector<Known>& rows) {
  for (const Known& row : rows) {
    for (const DType dtype : row.dtypes) {
      INFO(row.name, " as ", name_of(dtype));
      std::vector<double> values;
      const std::string error =
          test::input_error([&] { values = values_of_rising_words(row.distribution, dtype); });
      CHECK(error == "nothing was thrown");
      CHECK(std::ranges::is_sorted(values));
      test::Worst worst;
      for (std::size_t k = 0; k < values.size(); k += 17) {
        worst.note(relative_miss(row.cdf, dtype, rising_words()[k], values[k]), rising_words()[k]);
      }
      CHECK_MESSAGE(worst.error <= 1, "at the word ", worst.input);
    }
  }
}

TEST_CASE("every real distribution of scalars has a table") {
  for (const Family* family : catalogue()) {
    const Description& about = family->description;
    if (about.output == Output::real && about.sample == Sample::scalar &&
        about.name != "stochastic_round" && about.name != "latin_hypercube") {
      CHECK_MESSAGE(static_cast<bool>(family->law), about.name);
    }
  }
}

TEST_CASE(
    "the catalogue's tables rise with the word, and are accurate in the middle and the tails") {
  check_words(catalogue_rows());
}

TEST_CASE("users' tables rise with the word, and are accurate in the middle and the tails") {
  check_words(own_rows());
}

TEST_CASE("the test of words fails a law that is slightly off") {
  const std::vector<double> values =
      values_of_rising_words(by_table(Normal{.loc = 1e-6}), DType::f32);
  const std::size_t middle = std::ranges::lower_bound(values, 0.0) - values.begin();
  CHECK(relative_miss(normal_cdf, DType::f32, rising_words()[middle], values[middle]) > 1);
}

TEST_CASE("tables fit their exact CDFs") {
  for (const Known& row : own_rows()) {
    for (const DType dtype : row.dtypes) {
      const test::Fit fit = test::measure_fit(row.distribution, dtype, row.cdf, {.size = 1 << 18});
      CHECK_MESSAGE(fit.passes(), row.name, " as ", name_of(dtype), ": ", fit.text());
    }
  }
}

TEST_CASE("a 16-bit value takes 16 bits, and more in the tails") {
  const Device device = Device::best();
  constexpr u64 size = 1 << 22;
  const std::vector<u16> words =
      Buffer<u16>(test::filled(device, Bits{}, DType::u16, size, key)).read();
  const std::vector<double> values =
      test::numbers_of(test::filled(device, by_table(Normal{}), DType::bf16, size, key));
  std::set<double> of_first_word;
  double worst = 0;
  for (u64 k = 0; k < size; ++k) {
    if (words[k] == 0) {
      of_first_word.insert(values[k]);
    } else if (k < 10'000) {
      worst = std::max(worst,
                       static_cast<double>(std::abs(normal_cdf(values[k]) - words[k] / 65536.0)));
    }
  }
  CHECK(worst < 1.1e-3);
  CHECK(of_first_word.size() > 10);
  CHECK(*of_first_word.rbegin() <= -4.15);
}

TEST_CASE("a table gives the same bits on every device, in every layout and in a kernel") {
  // These need searched pieces, tails with more bits, and values next to the subnormals.
  for (const Distribution& distribution : {by_table(Gamma{0.05}), own_rows()[8].distribution}) {
    for (const DType dtype : {DType::bf16, DType::f16, DType::f32, DType::f64}) {
      constexpr u64 size = 6000;
      const FillOptions far{.first = (u64{1} << 32) - 1001};
      const test::Bytes expected =
          test::bytes_of(test::filled(test::reference(), distribution, dtype, size, key, far));
      CHECK(test::bytes_of(test::filled(test::flushing_reference(), distribution, dtype, size, key,
                                        far)) == expected);
      for (const Device& device : test::compiled_devices()) {
        INFO(name_of(dtype), " on ", test::label(device));
        // Software drivers take seconds for each kernel, and the digests cover their f32.
        if ((dtype == DType::f64 && !device.info().has_f64) ||
            (device.info().is_software && dtype != DType::bf16)) {
          continue;
        }
        CHECK(test::bytes_of(test::filled(device, distribution, dtype, size, key, far)) ==
              expected);
        if (device.info().is_software) {
          continue;
        }
        // A shard of the first half of each row.
        const AnyBuffer part = device.empty(dtype, size / 2);
        fill(AnyTensor(part, {2, size / 4}), distribution, key,
             {.first = far.first, .shard = {{2, size / 2}, {0, 0}}});
        test::Bytes halves = expected;
        const auto quarter = std::ssize(expected) / 4;
        halves.erase(halves.begin() + quarter, halves.begin() + 2 * quarter);
        halves.resize(2 * quarter);
        CHECK(test::bytes_of(part) == halves);
      }
    }
  }
}

TEST_CASE("a large fill whose table is in shared memory equals its small parts") {
  constexpr u64 size = (1 << 24) + 1003;
  const Device device = Device::best();
  for (const Distribution& distribution : {by_table(Gamma{0.05}), own_rows()[8].distribution}) {
    for (const DType dtype : {DType::bf16, DType::f16, DType::f32, DType::f64}) {
      for (const u64 first : {0, 3}) {
        INFO(name_of(dtype), " from ", first);
        const auto part = [&](u64 start, u64 count) {
          return test::bytes_of(
              test::filled(device, distribution, dtype, count, key, {.first = first + start}));
        };
        test::Bytes parts = part(0, size / 2);
        std::ranges::copy(part(size / 2, size - size / 2), std::back_inserter(parts));
        CHECK((part(0, size) == parts));
      }
    }
  }
}

TEST_CASE("a kernel draws from a table what a fill gives") {
  const Distribution law = own_rows()[8].distribution;
  const Kernel kernel("draws", [&](Out<float> drawn, Out<float> streamed, KeyArg given) {
    return_if(global_index() >= drawn.size());
    drawn[global_index()] = draw<float>(by_table(Beta{0.05, 2}), given, global_index());
    RandomStream rng(given, global_index());
    streamed[global_index()] = rng.next<float>(law);
  });
  for (const Device& device : test::compiled_devices()) {
    INFO(test::label(device));
    const Buffer<float> drawn = device.empty<float>(500);
    const Buffer<float> streamed = device.empty<float>(500);
    device.launch(kernel, 500, drawn, streamed, key);
    CHECK(test::bytes_of(drawn) ==
          test::bytes_of(
              test::filled(test::reference(), by_table(Beta{0.05, 2}), DType::f32, 500, key)));
    CHECK(streamed.read()[7] == test::numbers_of(test::filled(test::reference(), law, DType::f32, 1,
                                                              stream_key(key, 7)))[0]);
  }
}

TEST_CASE("all tables of a dtype share one kernel") {
  const auto source = [](const Distribution& distribution) {
    return &fill_kernel(distribution, DType::f32, DeviceKind::gpu).program();
  };
  CHECK(source(by_table(Gamma{2})) == source(by_table(Beta{0.05, 7})));
  CHECK(source(by_table(Gamma{2})) == source(own_rows()[0].distribution));
}

TEST_CASE("a table has the limits of extreme parameters") {
  const auto only_value = [](const Distribution& distribution) {
    const std::vector<double> values = values_of_rising_words(by_table(distribution), DType::f32);
    return values.front() == values.back() ? values.front() : std::nan("");
  };
  CHECK(only_value(Normal{3, 0}) == 3);
  CHECK(only_value(Gamma{0}) == 0);
  CHECK(only_value(Exponential{0}) == 0);
  CHECK(only_value(LogGamma{0}) == -infinity);
  CHECK(only_value(Uniform{2, 2}) == 2);
  CHECK(only_value(Power{infinity}) == 1);
  CHECK(only_value(Weibull{infinity}) == 1);
  CHECK(only_value(Pareto{infinity}) == 0);
  CHECK(only_value(Wald{2, infinity}) == 2);
  CHECK(only_value(F{infinity, infinity}) == 1);
  CHECK(only_value(Vonmises{1, infinity}) == 1);
  CHECK(only_value(TruncatedNormal{0, 1, 5, 5}) == 5);
  CHECK(values_of_rising_words(by_table(Uniform{0, 1}), DType::bf16).back() == 1 - 0x1p-8);
  CHECK(values_of_rising_words(by_table(Gamma{1e-3}), DType::f32).front() == 0x1p-126);
}

TEST_CASE("a law that cannot be inverted is refused, with where and why") {
  const auto refusal = [](const std::function<Distribution()>& make, DType dtype = DType::f32) {
    return test::input_error([&] { test::filled(test::reference(), make(), dtype, 1, key); });
  };
  const auto of_density = [&](const RealFunction& log_density, Interval support = {}) {
    return refusal([&] { return Law::from_log_density(log_density, support); });
  };
  const auto says = [](const std::string& message, std::string_view part) {
    CHECK_MESSAGE(message.find(part) != std::string::npos, message);
  };
  says(of_density([](Real x) { return -log(x); }, {0, 1}), "pole that is no power above -1 at 0;");
  says(of_density([](Real x) { return -log(x); }, {.low = 1}), "still has mass to come at");
  says(of_density([](Real x) { return sqrt(2 - x); }, {0, 3}), "is not a number at 2");
  says(of_density([](double) { return -infinity; }), "is 0 or not a number wherever");
  says(of_density([](Real x) { return sin(x * 1e9); }, {0, 1}), "too rough or too noisy");
  says(of_density([](Real x) { return (x - 1e15) * (x - 1e15) * -1; }),
       "faster than doubles can follow near 1e+15");
  says(of_density([](Real x) { return x; }, {1, 1}), "from 1 to 1 is empty");
  says(refusal([] { return Law::from_cdf([](Real x) { return abs(sin(x)); }, {0, 3}); }),
       "falls near");
  says(refusal([] { return Law::from_cdf([](Real x) { return sigmoid(x) / 2; }); }),
       "is still 0.5 at");
  says(refusal([] { return Law::from_cdf([](Real x) { return sigmoid(x); }).truncated(20, 21); }),
       "give the log density");
  says(refusal([] { return Law::from_histogram({1, 2}, {0, 1}); }), "2 weights need 3 edges");
  says(refusal([] { return Law::from_histogram({1, 2}, {0, 1, 1}); }), "bin 1 runs from 1 to 1");
  says(refusal([] { return Gamma{2}.law().truncated(-2, -1); }), "no mass from -2 to -1");
  says(refusal([] { return Distribution(Poisson{}).law(); }), "poisson has no law");
  says(refusal([] { return Law::from_histogram({1}, {0, 1e6}); }, DType::f16), "use the dtype f32");
  says(refusal([] { return by_table(Gamma{Array(std::vector{1.0})}); }),
       "shape is not one; use method=direct");

  // Noise of 1e-7 is within what f32 promises, and beyond f64.
  Law noisy = Law::from_log_density([](Real x) { return cast<double>(cast<float>(x * x / -2)); });
  says(refusal([&] { return noisy; }), "nothing was thrown");
  says(refusal([&] { return noisy; }, DType::f64), "too rough or too noisy");
}

TEST_CASE("tables are accurate and rise on every word" * doctest::test_suite("long") *
          doctest::skip()) {
  // A steeper pole has more than 2e-7 of its mass below the least normal f32.
  const Known pole = {"gamma shape=0.2", by_table(Gamma{0.2}),
                      [](Number x) { return boost::math::gamma_p(0.2L, std::max(x, 0.0L)); }};
  std::vector<Known> rows = {own_rows()[0], pole, own_rows()[6], own_rows()[8]};
  for (const Known& row : catalogue_rows()) {
    for (const char* name :
         {"gamma shape=2.5", "beta a=2 ", "student_t df=5 ", "vonmises mu=0.5"}) {
      if (row.name.starts_with(name)) {
        rows.push_back(row);
      }
    }
  }
  for (const Known& row : rows) {
    const double error =
        test::largest_cdf_error(row.distribution, row.cdf, test::long_size(u64{1} << 32), true);
    fmt::print("| {} | {:.2g} |\n", row.name, error);
    CHECK(error < 2e-7);
  }
}

}  // namespace
}  // namespace variate
