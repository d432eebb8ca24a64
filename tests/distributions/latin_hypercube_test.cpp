#include <algorithm>
#include <cmath>
#include <vector>

#include <boost/math/special_functions/gamma.hpp>
#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/goodness_of_fit.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using doctest::Contains;

std::vector<double> points_of(const LatinHypercube& design, DType dtype, const Shape& shape,
                              Key key = {11}, const FillOptions& options = {},
                              const Device& device = Device::best()) {
  const AnyBuffer out = device.empty(dtype, element_count(shape));
  fill(AnyTensor(out, shape), design, key, options);
  return test::numbers_of(out);
}

/// Exactly, although x * n may round up to a whole number.
u64 stratum_of(double x, u64 n) {
  const auto strata = static_cast<double>(n);
  const double near = std::floor(x * strata);
  return static_cast<u64>(std::fma(x, strata, -near) < 0 ? near - 1 : near);
}

bool is_latin(const std::vector<double>& values, u64 n, u64 d) {
  std::vector<bool> is_taken(values.size());
  for (u64 k = 0; k < values.size(); ++k) {
    if (!(values[k] >= 0 && values[k] < 1)) {
      return false;
    }
    is_taken[(k / (n * d) * n + stratum_of(values[k], n)) * d + k % d] = true;
  }
  return std::ranges::count(is_taken, false) == 0;
}

TEST_CASE("each column of a Latin hypercube has a value in each stratum, in every dtype") {
  for (const auto& [dtype, most] : {std::pair<DType, u64>(DType::bf16, 256),
                                    {DType::f16, 2048},
                                    {DType::f32, 30'011},
                                    {DType::f64, 30'011}}) {
    for (const u64 n : {u64{1}, u64{3}, u64{16}, u64{17}, most * 3 / 4 + 1, most - 1, most}) {
      INFO(n, " as ", name_of(dtype));
      CHECK(is_latin(points_of({n, 3}, dtype, {2, n, 3}), n, 3));
      // The least and the greatest word reach the ends of each stratum.
      for (const u64 word : {u64{0}, ~u64{0}}) {
        const FillOptions options{.engine = test::constant_engine()};
        CHECK(is_latin(points_of({n}, dtype, {n}, {word}, options), n, 1));
      }
    }
  }
}

TEST_CASE("a Latin hypercube in f32 keeps strata that have about one value each" *
          doctest::test_suite("long") * doctest::skip()) {
  constexpr u64 n = (1 << 24) - 3;
  CHECK(is_latin(points_of({n}, DType::f32, {n}), n, 1));
}

TEST_CASE("a Latin hypercube's columns, designs and places within strata are independent") {
  constexpr u64 n = 20'000;
  constexpr u64 bins = 10;
  const std::vector<double> x = points_of({n, 2}, DType::f64, {2, n, 2});
  const auto is_even = [&](const auto& second) {
    std::vector<double> counts(bins * bins);
    for (u64 k = 0; k < n; ++k) {
      ++counts[stratum_of(x[2 * k], bins) * bins + stratum_of(second(k), bins)];
    }
    constexpr double expected = double{n} / (bins * bins);
    double pearson = 0;
    for (const double count : counts) {
      pearson += (count - expected) * (count - expected) / expected;
    }
    return boost::math::gamma_q(bins * (bins - 1) / 2.0, pearson / 2) > test::false_alarm_rate;
  };
  CHECK(is_even([&](u64 k) { return x[2 * k + 1]; }));
  CHECK(is_even([&](u64 k) { return x[2 * (n + k)]; }));
  CHECK(is_even([&](u64 k) { return x[2 * ((k + 1) % n)]; }));
  CHECK(is_even([&](u64 k) { return std::fmod(x[2 * k] * n, 1); }));
}

TEST_CASE("a shard of a Latin hypercube is a slice, on every device") {
  const auto all = points_of({50, 3}, DType::f32, {50, 3}, {11}, {}, test::reference());
  for (const Device& device : test::compiled_devices()) {
    CHECK(points_of({50, 3}, DType::f32, {2, 1}, {11}, {.shard = {{50, 3}, {48, 2}}}, device) ==
          std::vector{all[146], all[149]});
  }
  CHECK(points_of({50, 3}, DType::f32, {3}, {11}, {.first = 147}) ==
        std::vector(all.end() - 3, all.end()));
}

TEST_CASE("a Latin hypercube refuses rows that are not points, and a dtype that is too coarse") {
  CHECK(output_shape(LatinHypercube{7, 3}, std::nullopt) == Shape{7, 3});
  CHECK(output_shape(LatinHypercube{7}, std::nullopt) == Shape{7, 1});
  const auto refuses = [](const LatinHypercube& design, DType dtype, const Shape& shape,
                          const FillOptions& options, const char* part) {
    CHECK_THROWS_WITH_AS(check_fill(design, dtype, shape, {}, options), Contains(part), InputError);
  };
  refuses({8}, DType::f32, {8, 2}, {}, "d is 1, so the rows of the shape");
  refuses({8, 2}, DType::f32, {8}, {}, "make the last axis 2 long");
  refuses({8, 2}, DType::f32, {8, 2}, {.first = 1}, "inside a point");
  refuses({8, 0}, DType::f32, {8, 0}, {}, "d must be a whole number from 1");
  refuses({257}, DType::bf16, {257}, {}, "bf16 is too coarse to have a value in each of 257");
  refuses({(1 << 24) + 1}, DType::f32, {4}, {}, "use the dtype f64");
  refuses({8}, DType::f32, {8}, {.engine = "sobol32"}, "sobol32");
}

}  // namespace
}  // namespace variate
