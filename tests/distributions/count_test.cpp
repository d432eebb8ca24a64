#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/hypergeometric.hpp>
#include <boost/math/distributions/poisson.hpp>
#include <doctest/doctest.h>

#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/goodness_of_fit.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/primitives/count_hat.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

constexpr Key key{11, 12};
constexpr i64 rejected = std::numeric_limits<i64>::max();

template <class T>
std::vector<T> sample(const Distribution& distribution, u64 size) {
  return Buffer<T>(test::filled(Device::best(), distribution, dtype_of<T>(), size, key)).read();
}

/// One attempt at a u32 for each pair of words, of which the first is the upper half.
std::vector<i64> attempts(const Distribution& distribution, const std::vector<u64>& pairs) {
  Params params;
  std::ranges::copy(distribution.params(), params.begin());
  const auto attempt_at = [&](Value<u64> pair) {
    const auto word = [&](int number) { return number == 0 ? high_half(pair) : low_half(pair); };
    const Attempt attempt =
        distribution.family().trace(params, AnyDraws(DType::u32, default_engine(), false, word));
    return select(attempt.accepted, cast<i64>(cast<u32>(attempt.value)), rejected);
  };
  return test::map_on<i64>(test::reference(), attempt_at, pairs);
}

/// The exact probabilities of the first counts that a search gives, by bisecting its 48 bits.
std::vector<double> searched_probabilities(const Distribution& distribution, int counts) {
  const auto pair_of = [](u64 u) { return (u >> 24 << 40) | ((u & 0xffffff) << 8); };
  std::vector<u64> ends(counts + 1);
  for (u64 bit = u64{1} << 47; bit > 0; bit /= 2) {
    std::vector<u64> pairs(ends.size());
    std::ranges::transform(ends, pairs.begin(), [&](u64 end) { return pair_of(end | bit); });
    const std::vector<i64> values = attempts(distribution, pairs);
    for (int k = 0; k <= counts; ++k) {
      ends[k] |= values[k] <= (k < counts ? k : rejected - 1) ? bit : 0;
    }
  }
  std::vector<double> probabilities(counts);
  for (int k = 0; k < counts; ++k) {
    probabilities[k] = static_cast<double>(ends[k] - (k == 0 ? 0 : ends[k - 1])) /
                       static_cast<double>(ends.back());
  }
  return probabilities;
}

template <class Exact>
void check_search(const Distribution& distribution, const Exact& exact, int counts) {
  const std::vector<double> found = searched_probabilities(distribution, counts);
  for (int k = 0; k < counts; ++k) {
    const double wanted = pdf(exact, k);
    CHECK_MESSAGE(std::abs(found[k] - wanted) < 3e-5 * wanted + 1e-13,
                  test::label(distribution, DType::u32), " at ", k, ": ", found[k] / wanted);
  }
}

/// The p-value of Pearson's test that all residues are equally likely.
template <class T>
double evenness(const std::vector<T>& values, T modulus) {
  std::vector<double> counts(modulus);
  for (const T value : values) {
    ++counts[value % modulus];
  }
  const double expected = static_cast<double>(values.size()) / static_cast<double>(modulus);
  double pearson = 0;
  for (const double count : counts) {
    pearson += (count - expected) * (count - expected) / expected;
  }
  return boost::math::gamma_q(static_cast<double>(modulus - 1) / 2, pearson / 2);
}

TEST_CASE("a search gives each count its probability, far into both tails") {
  for (const double lam : {1e-9, 0.01, 1.0, 10.0, 15.99}) {
    check_search(Poisson{lam}, boost::math::poisson(lam), 56);
  }
  check_search(Binomial{31, 0.5}, boost::math::binomial(31, 0.5), 32);
  check_search(Binomial{1, 1e-9}, boost::math::binomial(1, 1e-9), 2);
  check_search(Binomial{2e9, 5e-9}, boost::math::binomial(2e9, 5e-9), 40);
  for (const auto& [good, bad, taken] : {std::tuple(31U, 31U, 31U),
                                         {1U, 1U, 1U},
                                         {3U, 7U, 5U},
                                         {60U, 110U, 45U},
                                         {99U, 9000U, 900U}}) {
    check_search(Hypergeometric{good, bad, taken},
                 boost::math::hypergeometric(good, taken, good + bad),
                 static_cast<int>(std::min({good, taken, 40U})) + 1);
  }
}

TEST_CASE("a uniform right at the end of a search's probabilities stays in the support") {
  std::vector<u64> pairs;
  for (u64 high = 0xfffbfe00; high <= 0xfffc0200; high += 0x100) {
    pairs.insert(pairs.end(), {high << 32, high << 32 | 0x100, high << 32 | 0xffffff00});
  }
  for (const auto& [distribution, least, most] :
       {std::tuple<Distribution, i64, i64>{Poisson{0}, 0, 0},
        {Poisson{1e-30}, 0, 0},
        {Binomial{5, 0}, 0, 0},
        {Binomial{5, 1}, 5, 5},
        {Binomial{0, 0.5}, 0, 0},
        {Binomial{1, 0.5}, 0, 1},
        {Binomial{2, 0.5}, 0, 2},
        {Hypergeometric{0, 0, 0}, 0, 0},
        {Hypergeometric{1, 1, 1}, 0, 1},
        {Hypergeometric{7, 3, 8}, 5, 7}}) {
    INFO(test::label(distribution, DType::u32));
    std::vector<i64> values = attempts(distribution, pairs);
    CHECK(std::erase(values, rejected) > 0);
    REQUIRE(!values.empty());
    CHECK(std::ranges::min(values) >= least);
    CHECK(std::ranges::max(values) <= most);
  }
}

TEST_CASE("a p within 1e-9 of 1 keeps its failures") {
  const double p = 1 - 1e-9;
  const auto inside = static_cast<u64>(0.999e-9 * 0x1p64);
  const auto outside = static_cast<u64>(1.001e-9 * 0x1p64);
  const auto with_tail = [](u64 tail) { return tail ^ (u64{~0U} << 32); };
  CHECK(attempts(Geometric{p}, {with_tail(inside), with_tail(outside)}) == std::vector<i64>{2, 1});
  // One count in a thousand has a failure: 1,048 of these, give or take 32.
  const std::vector<i32> values = sample<i32>(Binomial{1e6, p}, 1 << 20);
  CHECK(std::abs(std::ranges::count(values, 999'999) - 1048) < 170);
}

TEST_CASE("the hat is nowhere below the probabilities") {
  // Then the greatest height is never accepted. Its low bits pick each end of a cell.
  std::vector<u64> pairs;
  for (u64 place = 0; place < u64{1} << 32; place += 1'500'007) {
    pairs.push_back(place << 32 | (place % 2 == 0 ? 0xffffff00 : 0xffffffff));
  }
  const auto check = [&](const Distribution& distribution) {
    CHECK_MESSAGE(std::ranges::min(attempts(distribution, pairs)) == rejected,
                  test::label(distribution, DType::u32));
  };
  for (const double mean : {16.0, 16.6, 23.3, 99.5, 1e4, 262143.0, 262145.0, 1.1e9}) {
    check(Poisson{mean});
    check(Binomial{std::ceil(2 * mean), 0.5});
    check(Binomial{std::ceil(mean / 0.29), 0.3});
    // The good items and the sample are each one in so many of the population.
    for (const auto& [good, taken] : {std::pair(2, 2), {2, 3}, {4, 5}, {2, 50}, {30, 40}}) {
      const double unit = std::ceil(std::min(mean, 4e9 / good / taken));
      check(Hypergeometric{unit * taken, unit * taken * (good - 1), unit * good});
    }
  }
}

TEST_CASE_TEMPLATE("a count's weight does not cancel at any mean", Real, float, double) {
  for (const double mean : {16.25, 100.0, 5e4, 0x1p30}) {
    std::vector<Real> distances;
    for (int step = -70; step <= 70; ++step) {
      const double count = std::max(0.0, std::floor(mean + step * std::sqrt(mean) / 10));
      distances.push_back(static_cast<Real>(count + 0.5 - mean));
    }
    const auto weight = [&](Value<Real> d) {
      return sampling::log_count_weight<Real>(mean + d, mean, d);
    };
    const std::vector<Real> found = test::map_on<Real>(test::reference(), weight, distances);
    for (std::size_t k = 0; k < found.size(); ++k) {
      const Number chance =
          pdf(boost::math::poisson_distribution<Number>(mean), mean + distances[k] - 0.5);
      const Number wanted = std::log(chance * std::sqrt(2 * std::numbers::pi_v<Number> * mean));
      // At a large mean the reference itself loses digits.
      const Number bound = 8 * std::numeric_limits<Real>::epsilon() * (1 - wanted) + 1e-17 * mean;
      CHECK_MESSAGE(std::abs(found[k] - wanted) < bound, mean, " and ", distances[k]);
    }
  }
}

TEST_CASE("counts beyond 2^24 have even low digits, though they are computed in f32") {
  for (const Distribution& distribution :
       {Distribution(Poisson{4e9}), Distribution(Binomial{2e9, 0.6}), Distribution(Geometric{3e-8}),
        Distribution(NegativeBinomial{4, 1e-7}), Distribution(Integers{0, 3e9}),
        Distribution(Hypergeometric{2e9, 2e9, 2e9})}) {
    const std::vector<u32> values = sample<u32>(distribution, 1 << 20);
    INFO(test::label(distribution, DType::u32));
    CHECK(evenness(values, 4096U) > test::false_alarm_rate);
    CHECK(evenness(values, 3003U) > test::false_alarm_rate);
  }
}

TEST_CASE("counts beyond 2^53 have even low digits") {
  for (const Distribution& distribution :
       {Distribution(Poisson{1e19}), Distribution(Binomial{~u64{0}, 0.9}),
        Distribution(Geometric{3e-18}), Distribution(Integers{0, 0x1.8p63}),
        Distribution(Hypergeometric{4e18, 4e18, 4e18})}) {
    CHECK_MESSAGE(evenness(sample<u64>(distribution, 1 << 18), u64{3072}) > test::false_alarm_rate,
                  test::label(distribution, DType::u64));
  }
}

TEST_CASE_TEMPLATE("the far counts of a heavy tail have even low digits", T, u32, u64) {
  constexpr T far = T{1} << (sizeof(T) == 4 ? 22 : 50);
  const double p = sizeof(T) == 4 ? 1 - 1.1e-8 : 1 - 0x1p-53;
  for (const Distribution& distribution : {Distribution(Zipf{1.001}), Distribution(Logseries{p})}) {
    std::vector<T> values = sample<T>(distribution, 1 << 21);
    std::erase_if(values, [](T value) { return value < far; });
    INFO(test::label(distribution, dtype_of<T>()));
    REQUIRE(values.size() > 50'000);
    CHECK(evenness(values, T{1024}) > test::false_alarm_rate);
    CHECK(evenness(values, T{1001}) > test::false_alarm_rate);
  }
}

TEST_CASE("zipf reaches the end of its dtype, and nothing beyond it") {
  CHECK(std::ranges::max(sample<i8>(Zipf{1.001}, 1 << 16)) == 127);
  CHECK(std::ranges::min(sample<i8>(Zipf{1.001}, 1 << 16)) == 1);
  CHECK(std::ranges::min(sample<i64>(Zipf{1.001}, 1 << 16)) == 1);
  CHECK(std::ranges::max(sample<u64>(Zipf{1.001}, 1 << 16)) > u64{15} << 60);
  const AnyBuffer halves = test::filled(Device::best(), Zipf{1.001}, DType::bf16, 1 << 16, key);
  CHECK(std::ranges::max(test::numbers_of(halves)) == 256);
}

TEST_CASE("a count that is rarer than one word in 2^32 can come up") {
  // The second count has the probability 2^-40 or so. Words 0 and 3 are the uniform's two halves.
  const auto with_spare = [](const Distribution& distribution, u32 spare) {
    Params params;
    std::ranges::copy(distribution.params(), params.begin());
    const auto attempt_at = [&](Value<u32> given) {
      const auto word = [&](int number) {
        return number == 3 ? given : Value<u32>(number == 1 ? 0x80000000 : 0);
      };
      return cast<u32>(distribution.family()
                           .trace(params, AnyDraws(DType::u32, default_engine(), false, word))
                           .value);
    };
    return test::map_on<u32>(test::reference(), attempt_at, std::vector{spare})[0];
  };
  for (const Distribution& distribution :
       {Distribution(Zipf{41}), Distribution(Logseries{0x1p-39})}) {
    CHECK(with_spare(distribution, 0x00fff000) == 2);
    CHECK(with_spare(distribution, 0x01001000) == 1);
  }
}

TEST_CASE("rademacher takes 8 bits an element, and needs a sign") {
  const std::vector<u8> bytes = sample<u8>(Bits{}, 999);
  std::vector<i8> signs(bytes.size());
  std::ranges::transform(bytes, signs.begin(), [](u8 byte) -> i8 { return byte < 128 ? -1 : 1; });
  CHECK(sample<i8>(Rademacher{}, 999) == signs);
  CHECK(std::ranges::equal(sample<double>(Rademacher{}, 999), signs));
  CHECK(test::input_error([] {
          sample<u8>(Rademacher{}, 1);
        }).starts_with("rademacher cannot be sampled as u8; choose from"));
}

TEST_CASE("integers rejects just the words that would bias it") {
  // Of each 4 words 3 values are made, so one must go.
  const std::vector<u64> words = {0, u64{1} << 32, u64{2} << 32, u64{3} << 32, u64{~0U} << 32};
  CHECK(attempts(Integers{5, 0x3p30 + 5}, words) ==
        std::vector<i64>{rejected, 5, 6, 7, 0xc0000004});
  CHECK(attempts(Integers{0, 0x1p32}, words) == std::vector<i64>{0, 1, 2, 3, 0xffffffff});
}

TEST_CASE("integers reaches both ends of every dtype") {
  const auto ends = [](auto low, auto high) {
    using T = decltype(low);
    const std::vector<T> values = sample<T>(Integers{low, high, true}, 4096);
    CHECK(std::ranges::min(values) == low);
    CHECK(std::ranges::max(values) == high);
  };
  ends(i8{-128}, i8{127});
  ends(u8{0}, u8{255});
  ends(i16{-32768}, i16{-32760});
  ends(i32{0x7ffffff0}, i32{0x7fffffff});
  ends(u32{0xfffffff0}, u32{0xffffffff});
  ends(std::numeric_limits<i64>::min(), std::numeric_limits<i64>::min() + 2);
  ends(~u64{0} - 2, ~u64{0});
  ends(-0x1p24F, -0x1p24F + 3);
  CHECK(sample<u64>(Integers{0, 0x1p64}, 99) == sample<u64>(Bits{}, 99));
  CHECK(sample<u64>(Integers{0, ~u64{0}, true}, 99) == sample<u64>(Bits{}, 99));
}

TEST_CASE("certain counts are exact") {
  const auto is_always = [](const Distribution& distribution, i32 value) {
    CHECK_MESSAGE(std::ranges::count(sample<i32>(distribution, 1 << 18), value) == 1 << 18,
                  test::label(distribution, DType::i32));
  };
  for (const CountMethod method : {CountMethod::direct, CountMethod::table}) {
    is_always(Poisson{0, method}, 0);
    is_always(Binomial{0, 0.5, method}, 0);
    is_always(Binomial{1e18, 0, method}, 0);
    is_always(Binomial{0x7fffffff, 1, method}, 0x7fffffff);
    is_always(Hypergeometric{0, 0, 0, method}, 0);
    is_always(Hypergeometric{1, 0, 1, method}, 1);
    is_always(Hypergeometric{0, 4e9, 3e9, method}, 0);
    is_always(Hypergeometric{4e9, 0, 0x7fffffff, method}, 0x7fffffff);
    is_always(Hypergeometric{1e9 + 1, 3e9, 4e9 + 1, method}, 1'000'000'001);
  }
  is_always(Logseries{0}, 1);
  is_always(Logseries{1e-300}, 1);
  is_always(Zipf{1e300}, 1);
  is_always(Zipf{range::infinity}, 1);
  is_always(Geometric{1}, 1);
  is_always(NegativeBinomial{2.5, 1}, 0);
  is_always(Integers{-7, -6}, -7);
  is_always(Permutation{1}, 0);
}

TEST_CASE("quasi-random points give each count its share") {
  const auto count = [](const Distribution& distribution, double value) {
    const FillOptions sobol{.engine = "sobol32"};
    const AnyBuffer out =
        test::filled(test::reference(), distribution, DType::i32, 1024, {}, sobol);
    return std::ranges::count(test::numbers_of(out), value);
  };
  CHECK(count(Integers{-3, 5}, 4) == 128);
  // 1024 times 0.3 * 0.7, and times 4.5 / e^3.
  CHECK(std::abs(count(Geometric{0.3}, 2) - 215) <= 1);
  CHECK(std::abs(count(Poisson{3, CountMethod::table}, 2) - 229) <= 1);
}

struct Unsuited {
  Distribution distribution;
  DType dtype;
  const char* message;
};

const std::vector<Unsuited>& unsuited() {
  static const std::vector<Unsuited> rows = {
      {Poisson{1e10}, DType::i32, "i32 cannot hold"},
      {Poisson{1e10}, DType::u32, "use the dtype i64"},
      {Poisson{1e8}, DType::f32, "use the dtype f64"},
      {Poisson{100}, DType::i8, "use the dtype i32"},
      {Poisson{1e38}, DType::i32, "no dtype can"},
      {Poisson{1e300}, DType::i64, "no dtype can"},
      {Binomial{0x1p31, 1}, DType::i32, "use the dtype i64"},
      {Binomial{1e19, 0.4}, DType::i32, "use the dtype i64"},
      {Geometric{1e-9}, DType::i32, "use the dtype i64"},
      {Geometric{1e-37}, DType::i32, "no dtype can"},
      {NegativeBinomial{1e-3, 1e-9}, DType::i32, "use the dtype i64"},
      {NegativeBinomial{1e30, 1e-30}, DType::i32, "no dtype can"},
      {Hypergeometric{3, 4, 8}, DType::i32, "nsample (8) is above ngood + nbad (3 + 4)"},
      {Hypergeometric{3e9, 3e9, 8}, DType::i32, "use the dtype i64"},
      {Hypergeometric{3e9, 1e8, 3e9}, DType::i32, "use the dtype i64"},
      {Hypergeometric{300, 300, 300}, DType::i8, "use the dtype i32"},
      {Logseries{1 - 1e-9}, DType::i32, "use the dtype i64"},
      {Logseries{1}, DType::i64, "choose a p below 1"},
      {Zipf{1}, DType::i32, "choose an a above 1"},
      {Integers{3, 3}, DType::i32, "no whole number lies in [3, 3)"},
      {Integers{0, 0x1p31, true}, DType::i32, "use the dtype i64"},
      {Integers{-1, 5}, DType::u8, "as far as -1"},
      {Integers{0, 0x1p64}, DType::i64, "use the dtype u64"},
      {Permutation{0x1p31 + 1}, DType::i32, "use the dtype i64"}};
  return rows;
}

TEST_CASE("a dtype that cannot hold the counts is refused, with one that can") {
  for (const Unsuited& row : unsuited()) {
    CHECK(test::input_error([&] { row.distribution.check(row.dtype); }).c_str() ==
          Contains(row.message));
  }
}

TEST_CASE("from a tensor, those parameters end and set the status") {
  const Device& device = test::reference();
  const Buffer<u32> status = device.upload(std::vector<u32>{0});
  for (Unsuited row : unsuited()) {
    INFO(test::label(row.distribution, row.dtype));
    const auto first = static_cast<double>(row.distribution.params()[0].number());
    row.distribution.set(0, AnyBuffer(device.upload(std::vector{first})));
    test::filled(device, row.distribution, row.dtype, 40, key, {.status = status});
    CHECK_THROWS_AS(check_status(status, row.distribution), InputError);
  }
}

TEST_CASE("a table is refused where it cannot be built") {
  const auto error = [](const Distribution& distribution) {
    return test::input_error([&] { sample<i64>(distribution, 2); });
  };
  CHECK(error(Poisson{1e10, CountMethod::table}).c_str() == Contains("at most 2^32"));
  CHECK(error(Poisson{Array(std::vector{1.0, 2.0}), CountMethod::table}).c_str() ==
        Contains("single numbers"));
}

TEST_CASE("a table has the exact weights, down to 2^-64 of the mode's") {
  const Distribution table = *Distribution(Binomial{1000, 0.9, CountMethod::table}).resolved();
  const Array& weights = table.params()[0].array();
  const auto first = static_cast<double>(table.params()[1].number());
  const auto exact = [](double k) { return pdf(boost::math::binomial(1000, 0.9), k); };
  const auto size = static_cast<double>(weights.size());
  for (u64 k = 0; k < weights.size(); ++k) {
    const Number wanted = exact(first + static_cast<double>(k)) / exact(900);
    CHECK(std::abs(weights[k] / wanted - 1) < 1e-12);
  }
  CHECK(std::max(exact(first - 1), exact(first + size)) < 0x1p-64 * exact(900));
}

TEST_CASE("negative_binomial keeps its mean where the gamma is all but one float") {
  constexpr double n = 1e16;
  constexpr double p = 0.9999997602;
  constexpr double mean = n * (1 - p) / p;
  constexpr u64 size = 1 << 23;
  double excess = 0;
  for (const u32 count : sample<u32>(NegativeBinomial{n, p}, size)) {
    excess += count - mean;
  }
  CHECK(std::abs(excess) < 4 * std::sqrt(size * mean / p));
}

}  // namespace
}  // namespace variate
