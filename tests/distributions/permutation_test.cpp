#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include <boost/math/special_functions/gamma.hpp>
#include <doctest/doctest.h>

#include "tests/support/goodness_of_fit.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr Key key{21, 22};
using Order = std::span<const u32>;

template <class T = u32>
std::vector<T> places(u64 n, u64 size, u64 first = 0) {
  const FillOptions options{.first = first};
  return Buffer<T>(test::filled(Device::best(), Permutation{n}, dtype_of<T>(), size, key, options))
      .read();
}

/// Pearson's test that all cells are equally likely. Counts that are too even fail as well.
bool is_even(const std::vector<double>& counts) {
  const auto cells = static_cast<double>(counts.size());
  const double expected = std::accumulate(counts.begin(), counts.end(), 0.0) / cells;
  double pearson = 0;
  for (const double count : counts) {
    pearson += (count - expected) * (count - expected) / expected;
  }
  const double p = boost::math::gamma_q((cells - 1) / 2, pearson / 2);
  return p > test::false_alarm_rate && (cells < 20 || p < 1 - test::false_alarm_rate);
}

/// The order's number among all of them.
std::size_t rank_of(Order order) {
  std::size_t rank = 0;
  for (std::size_t k = 0; k < order.size(); ++k) {
    const auto is_less = [&](u32 later) { return later < order[k]; };
    rank = rank * (order.size() - k) + std::ranges::count_if(order.subspan(k), is_less);
  }
  return rank;
}

struct Cycles {
  u32 count = 0;
  u32 fixed_points = 0;
  u32 length_of_first = 0;
};

Cycles cycles_of(Order order) {
  Cycles cycles;
  std::vector<u8> is_seen(order.size());
  for (u32 start = 0; start < order.size(); ++start) {
    u32 length = 0;
    for (u32 k = start; is_seen[k] == 0; k = order[k], ++length) {
      is_seen[k] = 1;
    }
    cycles.count += length > 0 ? 1 : 0;
    cycles.fixed_points += length == 1 ? 1 : 0;
    cycles.length_of_first = start == 0 ? length : cycles.length_of_first;
  }
  return cycles;
}

void check_cycles(u32 n, u32 rows) {
  const std::vector<u32> values = places(n, u64{n} * rows);
  std::vector<double> parities(2);
  std::vector<double> lengths(n);
  double fixed_points = 0;
  double cycle_count = 0;
  for (u32 row = 0; row < rows; ++row) {
    const Cycles cycles = cycles_of(Order(values).subspan(u64{row} * n, n));
    ++parities[cycles.count % 2];
    ++lengths[cycles.length_of_first - 1];
    fixed_points += cycles.fixed_points;
    cycle_count += cycles.count;
  }
  double harmonic = 0;
  for (u32 k = 1; k <= n; ++k) {
    harmonic += 1.0 / k;
  }
  INFO("n = ", n);
  CHECK(is_even(parities));
  CHECK((rows < 20 * n || is_even(lengths)));
  CHECK(std::abs(fixed_points - rows) < 5.4 * std::sqrt(rows));
  CHECK(std::abs(cycle_count - harmonic * rows) < 5.4 * std::sqrt(harmonic * rows));
}

/// Where the places `a` and `b` go together, which shows each one's position too.
void check_pair(const std::vector<u32>& values, u32 n, u32 a, u32 b) {
  std::vector<double> pairs(u64{n} * (n - 1));
  for (u64 start = 0; start < values.size(); start += n) {
    const u32 gap = (values[start + b] + n - values[start + a]) % n;
    ++pairs[values[start + a] * (n - 1) + gap - 1];
  }
  CHECK_MESSAGE(is_even(pairs), "n = ", n, ", places ", a, " and ", b);
}

/// A Feistel network of too few rounds keeps places that share a row or a column related.
void check_gaps(u32 n, u32 rows) {
  const std::vector<u32> values = places(n, u64{n} * rows);
  for (u32 lag = 1; lag < n / 2; lag *= 2) {
    std::vector<double> gaps(n - 1);
    for (u64 k = 0; k < values.size(); ++k) {
      if ((k % n & lag) == 0 && k % n + lag < n) {
        ++gaps[(values[k + lag] + n - values[k]) % n - 1];
      }
    }
    CHECK_MESSAGE(is_even(gaps), "n = ", n, ", lag ", lag);
  }
}

void check_statistics(u32 effort) {
  for (const u32 n : {16, 17, 20, 32, 33}) {
    const std::vector<u32> values = places(n, u64{n} * 50'000 * effort);
    for (const u32 other : {1U, 4U, 5U, n - 1}) {
      check_pair(values, n, 0, other);
    }
    check_cycles(n, 20'000 * effort);
  }
  for (const u32 n : {1000, 4097, 8192}) {
    check_cycles(n, 100 * effort);
    check_gaps(n, 100 * effort);
  }
}

TEST_CASE("each row of a permutation holds every number once") {
  for (const u32 n : {1, 2, 15, 16, 17, 31, 32, 33, 257, 4096, 4097, 100'003}) {
    std::vector<u32> values = places(n, u64{2} * n, u64{n} << 40);
    CHECK((n < 15 || !std::ranges::equal(Order(values).first(n), Order(values).last(n))));
    std::ranges::sort(std::span(values).first(n));
    std::ranges::sort(std::span(values).last(n));
    std::vector<u32> wanted(values.size());
    std::ranges::generate(wanted, [n, k = 0U]() mutable { return k++ % n; });
    CHECK_MESSAGE((values == wanted), "n = ", n);
  }
}

TEST_CASE("every order of a few numbers is equally likely") {
  u32 orders = 2;
  for (u32 n = 3; n <= 7; ++n) {
    orders *= n;
    const std::vector<u32> values = places(n, u64{n} << 17);
    std::vector<double> counts(orders);
    for (u64 start = 0; start < values.size(); start += n) {
      ++counts[rank_of(Order(values).subspan(start, n))];
    }
    CHECK_MESSAGE(is_even(counts), "n = ", n);
  }
}

TEST_CASE("permutations have the pairs, parity, fixed points and cycles of random ones") {
  check_statistics(1);
}

TEST_CASE("many more permutations have them too" * doctest::test_suite("long") * doctest::skip()) {
  check_statistics(50);
}

TEST_CASE("a slice of a huge permutation is computed alone, and repeats nothing") {
  for (const u64 n : {(u64{1} << 32) + 1, (u64{1} << 62) + 1, (u64{1} << 63) - 1, u64{1} << 63}) {
    std::vector<u64> values = places<u64>(n, 1 << 17, n - (1 << 17));
    CHECK(values.back() == places<u64>(n, 2, n - 1)[0]);
    std::ranges::sort(values);
    CHECK(std::ranges::adjacent_find(values) == values.end());
    CHECK(values.back() < n);
    CHECK(values.back() > n - n / 1000);
  }
}

TEST_CASE("a permutation is the same in every dtype") {
  CHECK(std::ranges::equal(places<u8>(200, 400), places<i64>(200, 400)));
}

TEST_CASE("no row spans two permutations") {
  const auto refusal = [](const Shape& shape, const Shape& keys) {
    return test::input_error([&] { check_fill(Permutation{5}, DType::i32, shape, {}, {}, keys); });
  };
  CHECK(refusal({2, 3}, {}).find("make the last axis 5 long") != std::string::npos);
  CHECK(refusal({2, 3}, {2}) == "nothing was thrown");
  CHECK(refusal({3, 10}, {}) == "nothing was thrown");
}

}  // namespace
}  // namespace variate
