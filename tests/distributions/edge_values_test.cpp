#include <algorithm>
#include <cfenv>
#include <cmath>

#include <doctest/doctest.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr std::array float_dtypes = {DType::f16, DType::bf16, DType::f32, DType::f64};

/// The value that a sampler makes when each of its own words is `word`.
double fed(u32 word, const Distribution& distribution, DType dtype,
           const Device& device = test::reference()) {
  const FillOptions options{.engine = test::constant_engine(), .tuning = {.workgroup_size = 1}};
  return test::numbers_of(test::filled(device, distribution, dtype, 1, {word}, options))[0];
}

std::vector<double> sample(const Distribution& distribution, DType dtype, u64 size) {
  return test::numbers_of(test::filled(Device::best(), distribution, dtype, size, {1}));
}

template <class Predicate>
double share(const std::vector<double>& values, Predicate predicate) {
  return static_cast<double>(std::ranges::count_if(values, predicate)) /
         static_cast<double>(values.size());
}

TEST_CASE("the unit intervals keep their ends") {
  const auto closed = [](auto word) { return unit(word); };
  const auto open = [](auto word) { return open_unit(word); };
  const Device device = test::reference();
  const std::vector<u32> narrow = {0, 0x80000000, ~0U};
  const std::vector<u64> wide = {0, u64{1} << 63, ~u64{0}};
  CHECK(test::map_on<float>(device, closed, narrow) == std::vector{0.0F, 0.5F, 1 - 0x1p-24F});
  CHECK(test::map_on<float>(device, open, narrow) == std::vector{0x1p-33F, 0.5F, 1 - 0x1p-24F});
  CHECK(test::map_on<double>(device, closed, wide) == std::vector{0.0, 0.5, 1 - 0x1p-53});
  CHECK(test::map_on<double>(device, open, wide) == std::vector{0x1p-65, 0.5, 1 - 0x1p-53});
}

/// With room for the dtype's rounding. A CDF cannot tell a far upper tail from its end, so there
/// the bound is the parameter that gives it.
void check_inside_support(double x, const test::Case& row, DType dtype) {
  const double slack =
      is_float(dtype) ? std::abs(x) / 64 + static_cast<double>(least_typical(dtype)) : 0.5;
  const Description& description = row.distribution.family().description;
  // Boost's beta takes no argument above 1.
  const bool is_beta = description.name == "beta";
  CHECK(row.cdf(is_beta ? std::min(x + slack, 1.0) : static_cast<Number>(x) + slack) > 0);
  CHECK((!is_beta || x <= 1));
  for (std::size_t k = 0; k < description.params.size(); ++k) {
    const std::string& name = description.params[k].name;
    if (name == "high" || name == "right" || (name == "n" && description.name == "binomial")) {
      CHECK(x - slack <= static_cast<double>(row.distribution.params()[k].number()));
    }
  }
}

TEST_CASE("words of all zeros or all ones give vectors inside the support") {
  const Array shares(std::vector{0.0, 0.25, 0.75});
  const Array identity(std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1}, {3, 3});
  const Array logits(std::vector{-std::numeric_limits<double>::infinity(), 0.0, 1.0});
  for (const u32 word : {0U, ~0U}) {
    INFO("fed ", word);
    const auto vector = [&](const Distribution& distribution, DType dtype, u64 size) {
      return test::numbers_of(test::filled(test::reference(), distribution, dtype, size, {word},
                                           {.engine = test::constant_engine()}));
    };
    const std::vector<double> parts = vector(Dirichlet{shares}, DType::f32, 3);
    CHECK((parts[0] == 0 && parts[1] >= 0 && parts[2] >= 0));
    CHECK(parts[1] + parts[2] == doctest::Approx(1));
    const std::vector<double> counts = vector(Multinomial{10, shares}, DType::i32, 3);
    CHECK((counts[0] == 0 && counts[1] >= 0 && counts[2] >= 0 && counts[1] + counts[2] == 10));
    for (const double x : vector(MultivariateNormal{shares, identity}, DType::f32, 3)) {
      CHECK(std::abs(x) < 7);
    }
    const double pick = vector(Categorical{logits}, DType::i32, 1)[0];
    CHECK((pick == 1 || pick == 2));
    CHECK(std::ranges::is_permutation(vector(Choice{shares}, DType::i32, 2), std::array{1, 2}));
  }
}

TEST_CASE("words of all zeros or all ones give finite values inside the support") {
  for (const test::Case& row : test::cases()) {
    for (const DType dtype : test::dtypes_of(row)) {
      for (const u32 word : {0U, ~0U}) {
        INFO(test::label(row.distribution, dtype), " fed ", word);
        const double x = fed(word, row.distribution, dtype);
        CHECK(std::isfinite(x));
        check_inside_support(x, row, dtype);
        CHECK(x == fed(word, row.distribution, dtype, test::flushing_reference()));
      }
    }
  }
  for (const DType dtype : float_dtypes) {
    for (const u32 word : {0U, ~0U}) {
      CHECK(fed(word, Gamma{.shape = 1e-3}, dtype) > 0);
      CHECK(fed(word, Gamma{.shape = 5}, dtype) > 0);
      CHECK(std::abs(fed(word, Beta{1e-3, 2}, dtype) - 0.5) <= 0.5);
    }
  }
}

TEST_CASE("the normal's tails are not cut at what 24 bits reach") {
  CHECK(fed(0, Normal{}, DType::f32) < -6.2);
  CHECK(fed(~0U, Normal{}, DType::f32) > 6.2);
  CHECK(fed(0, Normal{}, DType::f64) < -9);
}

TEST_CASE("uniform never gives high, nor less than low, whatever the rounding") {
  const std::vector<std::pair<double, double>> intervals = {
      {0, 1},          {0.7, 0.9},      {-0.1, 0},         {-1e-40, 1},
      {1e-40, 1},      {-1, -1e-50},    {1, 1.00001},      {-0.3, -0.1},
      {-65504, 65504}, {1000.1, 1009},  {0, 1e-4},         {-3e38, 3e38},
      {0, 1e-35},      {-1e-33, 1e-33}, {1e-30, 1.01e-30}, {-1.7e308, 1.7e308},
      {0, 1e-300},     {-1e-33, 1e-40}, {-1e-26, 1e-26},   {-2e-26, 0}};
  for (const auto& [low, high] : intervals) {
    for (const DType dtype : float_dtypes) {
      const Distribution uniform = Uniform{low, high};
      INFO(test::label(uniform, dtype));
      const double magnitude = std::max(-low, high);
      // A half has no value but 1 in [1, 1.00001).
      const bool is_too_narrow = is_half(dtype) && (high - low < 0x1p-86 || low == 1);
      if (magnitude > greatest(dtype) || magnitude < least_typical(dtype) || is_too_narrow) {
        CHECK_THROWS_AS(uniform.check(dtype), InputError);
        continue;
      }
      for (const u32 word : {0U, 0x100U, 0x7fffffffU, 0x80000000U, 0xfffffe00U, ~0U}) {
        const double x = fed(word, uniform, dtype);
        CHECK(x >= low);
        CHECK(x < high);
        CHECK(x == fed(word, uniform, dtype, test::flushing_reference()));
      }
    }
  }
}

TEST_CASE("uniform in f16 favours neither even nor odd values") {
  const Buffer<f16> out(test::filled(Device::best(), Uniform{}, DType::f16, 1 << 18, {1}));
  const auto odd = std::ranges::count_if(out.read(), [](f16 x) { return x.bits % 2 == 1; });
  // The deviation is 256. The 2^-6 of values that are finer than 16 bits may all be of one kind.
  CHECK(std::abs(odd - (1 << 17)) < 5 * 256 + (1 << 11));
}

TEST_CASE("parameters with no spread give their one value") {
  for (const DType dtype : float_dtypes) {
    CHECK(fed(~0U, Uniform{2, 2}, dtype) == 2);
    CHECK(fed(~0U, Uniform{0, 0}, dtype) == 0);
    CHECK(fed(0, Normal{3, 0}, dtype) == 3);
    CHECK(fed(123456789, Gamma{0, 1}, dtype) == 0);
    CHECK(fed(123456789, Gamma{2, 0}, dtype) == 0);
  }
}

TEST_CASE("bernoulli is exact at 0 and 1") {
  for (const u32 word : {0U, ~0U}) {
    CHECK(fed(word, Bernoulli{0}, DType::boolean) == 0);
    CHECK(fed(word, Bernoulli{1}, DType::boolean) == 1);
  }
  CHECK(std::ranges::count(sample(Bernoulli{0}, DType::boolean, 1 << 20), 0) == 1 << 20);
  CHECK(std::ranges::count(sample(Bernoulli{1}, DType::boolean, 1 << 20), 1) == 1 << 20);
}

TEST_CASE("bernoulli resolves a p within 1e-9 of 0 or 1") {
  // With every coin a tie, an event of 1e-9 becomes one of 2^16 * 1e-9: 550 in 2^23, give or take
  // 23. Were p rounded to 2^-24 there would be none, or 32,768.
  const auto count = [](u32 word, double p, double value) {
    const FillOptions ties{.engine = test::constant_engine()};
    const AnyBuffer coins =
        test::filled(Device::best(), Bernoulli{p}, DType::boolean, 1 << 23, {word}, ties);
    return std::ranges::count(test::numbers_of(coins), value);
  };
  CHECK(std::abs(count(0, 1e-9, 1) - 550) < 125);
  CHECK(std::abs(count(~0U, 1 - 1e-9, 0) - 550) < 125);
}

TEST_CASE("beta with tiny shapes has no NaN, and the right share in its middle") {
  const std::vector<double> values = sample(Beta{1e-3, 1e-3}, DType::f32, 1 << 20);
  CHECK(share(values, [](double x) { return x >= 0 && x <= 1; }) == 1);
  CHECK(std::abs(share(values, [](double x) { return x > 0.5; }) - 0.5) < 0.0025);
  CHECK(std::abs(share(values, [](double x) { return x > 0.1 && x < 0.9; }) - 0.002193) < 0.00023);

  const std::vector<double> coins = sample(Beta{3e-38, 9e-38}, DType::f32, 1 << 18);
  CHECK(share(coins, [](double x) { return x == 0 || x == 1; }) == 1);
  CHECK(std::abs(share(coins, [](double x) { return x == 1; }) - 0.25) < 0.0043);
}

TEST_CASE("a small upper bound is kept, though the nearest f32 is above it") {
  CHECK(fed(~0U, Triangular{9.2999907e-13, 9.3e-13, 9.3e-13}, DType::f32) <= 9.3e-13);
  CHECK(fed(~0U, Triangular{0x1p-60, 0x1p-59, 0x1p-59}, DType::f32) == 0x1p-59);
}

TEST_CASE("a cauchy's scale is not lost beside a small loc") {
  CHECK_THROWS_AS(Distribution(Cauchy{8e-31, 2e-38}).check(DType::f32), InputError);
  CHECK_NOTHROW(Distribution(Cauchy{1, 2e-38}).check(DType::f32));
}

TEST_CASE("a beta whose values would all vanish is refused") {
  CHECK_THROWS_WITH_AS(Distribution(Beta{2, 1e9}).check(DType::f16),
                       doctest::Contains("as small as"), InputError);
  CHECK_NOTHROW(Distribution(Beta{2, 1e9}).check(DType::f32));
}

TEST_CASE("huge shapes give their means") {
  CHECK(fed(123456789, Gamma{.shape = 1e37}, DType::f32) == doctest::Approx(1e37));
  CHECK(fed(123456789, Beta{6e37, 2e37}, DType::f32) == doctest::Approx(0.75));
  CHECK(fed(123456789, Beta{1e300, 3e300}, DType::f64) == doctest::Approx(0.25));
}

TEST_CASE("the caller's rounding mode changes no value, and is left as it was") {
  const auto make = [](const Device& device) {
    return test::bytes_of(
        test::filled(device, Gamma{Param::comptime(0.1), 0.7}, DType::f32, 500, {}));
  };
  std::fesetround(FE_UPWARD);
  const test::Bytes interpreted = make(test::reference());
  const test::Bytes compiled = make(Device::open("cpu"));
  CHECK(std::fegetround() == FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  const test::Bytes expected =
      test::bytes_of(test::filled(test::reference(), Gamma{0.1, 0.7}, DType::f32, 500, {}));
  CHECK(interpreted == expected);
  CHECK(compiled == expected);
}

}  // namespace
}  // namespace variate
