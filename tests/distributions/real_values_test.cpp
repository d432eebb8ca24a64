#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include <doctest/doctest.h>

#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/distributions/params/dtype_limits.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

constexpr std::array float_dtypes = {DType::f16, DType::bf16, DType::f32, DType::f64};
constexpr double infinity = std::numeric_limits<double>::infinity();

/// The value that a sampler makes when each of its own words is `word`.
double fed(u32 word, const Distribution& distribution, DType dtype = DType::f32) {
  const FillOptions options{.engine = test::constant_engine(), .tuning = {.workgroup_size = 1}};
  return test::numbers_of(
      test::filled(test::reference(), distribution, dtype, 1, {word}, options))[0];
}

std::vector<double> sample(const Distribution& distribution, DType dtype = DType::f32) {
  return test::numbers_of(test::filled(Device::best(), distribution, dtype, 1 << 20, {1}));
}

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::string refusal(const Distribution& distribution, DType dtype) {
  return test::input_error([&] { distribution.check(dtype); });
}

TEST_CASE("the tails of exponential and gumbel are not cut at what 24 bits reach") {
  CHECK(fed(~0U, Exponential{}) > 22);
  CHECK(fed(~0U, Gumbel{}) > 22);
  CHECK(fed(0, Laplace{}) < -22);
  CHECK(fed(0, Logistic{}) < -22);
  CHECK(fed(0, Cauchy{}) < -1e9);
  CHECK(fed(~0U, Exponential{}, DType::f64) > 44);
}

TEST_CASE("positive distributions stay above 0 and finite on the extreme words") {
  const std::vector<Distribution> distributions = {
      Exponential{},   Exponential{1e-3}, Rayleigh{1e-3}, Weibull{0.2}, Pareto{0.7},
      Lognormal{0, 3}, Chisquare{0.01},   F{0.01, 2},     Wald{1, 0.01}};
  for (const Distribution& distribution : distributions) {
    for (const DType dtype : float_dtypes) {
      for (const u32 word : {0U, ~0U}) {
        INFO(test::label(distribution, dtype), " fed ", word);
        CHECK(fed(word, distribution, dtype) >= least_positive(dtype));
        CHECK(fed(word, distribution, dtype) <= greatest(dtype));
      }
    }
  }
}

TEST_CASE("a heavy tail stops at the dtype's greatest value") {
  CHECK(fed(0, Cauchy{}, DType::f16) == -65504);
  CHECK(fed(~0U, Cauchy{0, 1e35}) == std::numeric_limits<float>::max());
  CHECK(fed(~0U, Pareto{0.1}, DType::bf16) == greatest(DType::bf16));
  CHECK(std::ranges::max(sample(StudentT{1}, DType::f16)) == 65504);
}

TEST_CASE("bounds hold after rounding to the dtype") {
  const std::vector<std::pair<double, double>> intervals = {
      {0.1, 0.3}, {-0.7, -0.3}, {1000.1, 1009}, {0, 1e-4}};
  // As a number, it would be refused where a half rounds all its noise away.
  const Param scale = test::reference().upload(std::vector{1.0});
  for (const DType dtype : float_dtypes) {
    for (const u32 word : {0U, 0x7fffffffU, 0x80000000U, ~0U}) {
      for (const auto& [low, high] : intervals) {
        for (const Distribution& distribution :
             std::vector<Distribution>{TruncatedNormal{0, scale, low, high},
                                       Triangular{low, low, high}, Triangular{low, high, high}}) {
          INFO(distribution.family().name(), " from ", low, " as ", name_of(dtype), " fed ", word);
          const double x = fed(word, distribution, dtype);
          CHECK(x == std::clamp(x, low, high));
        }
      }
      CHECK(std::abs(fed(word, Vonmises{std::numbers::pi, 0}, dtype)) <= std::numbers::pi);
      CHECK(std::abs(fed(word, Vonmises{0, 0}, dtype)) <= std::numbers::pi);
    }
  }
}

TEST_CASE("real distributions with no spread give their one value") {
  for (const DType dtype : float_dtypes) {
    for (const u32 word : {0U, 0x9e3779b9U, ~0U}) {
      for (const Distribution& zero :
           std::vector<Distribution>{Exponential{0}, Rayleigh{0}, Weibull{0}}) {
        CHECK(fed(word, zero, dtype) == 0);
      }
      for (const Distribution& one : std::vector<Distribution>{
               Laplace{1, 0}, Logistic{1, 0}, Gumbel{1, 0}, Cauchy{1, 0}, Lognormal{0, 0},
               Triangular{1, 1, 1}, TruncatedNormal{-3, 1, 1, 1}, Weibull{1e30}, F{1e37, 1e37},
               Wald{1, 1e37}}) {
        INFO(test::label(one, dtype));
        CHECK(std::abs(fed(word, one, dtype) - 1) < 2e-7);
      }
      CHECK(fed(word, Uniform{-2, -2}, dtype) == -2);
    }
  }
}

// Each tolerance on a mean is five standard errors.

TEST_CASE("log_gamma with a tiny shape is finite, and has the right mean") {
  CHECK(std::abs(mean(sample(LogGamma{1e-3})) + 1000.58) < 4.9);
}

TEST_CASE("truncated_normal is right far in a tail") {
  CHECK(std::abs(mean(sample(TruncatedNormal{0, 1, 5.5, 1e6})) - 5.67141) < 8.2e-4);
  // There the values are exponential, with the mean scale^2 / distance.
  CHECK(std::abs(mean(sample(TruncatedNormal{-1e15, 1, 0, infinity})) * 1e15 - 1) < 4.9e-3);
}

TEST_CASE("truncated_normal with distant bounds is a plain normal") {
  const std::vector<double> values = sample(TruncatedNormal{0, 0.001, -2, 2});
  const std::vector<double> plain = sample(Normal{0, 0.001});
  CHECK(
      std::ranges::equal(values, plain, [](double a, double b) { return std::abs(a - b) < 3e-9; }));
  CHECK(std::abs(fed(0, TruncatedNormal{0, 0.001, -2, 2}) + 0.00623) < 1e-5);
}

TEST_CASE("uniform in f16 and bf16 gives the values of a narrow interval equal shares") {
  for (const auto& [dtype, step] : {std::pair{DType::f16, 0x1p-10}, {DType::bf16, 0x1p-7}}) {
    for (const double low : {1.0, -1.5}) {
      std::map<double, int> counts;
      for (const double x : sample(Uniform{low, low + 4 * step}, dtype)) {
        ++counts[x];
      }
      CHECK(counts.size() == 4);
      for (int k = 0; k < 4; ++k) {
        // The deviation is 443.
        CHECK(std::abs(counts[low + k * step] - (1 << 18)) < 5 * 443);
      }
    }
  }
}

TEST_CASE("a dtype that cannot hold the likely values is refused, and one that can is named") {
  const std::vector<std::pair<Distribution, DType>> narrow = {
      {Exponential{1e4}, DType::f16},     {Rayleigh{1e-9}, DType::f16},
      {Cauchy{0, 1e3}, DType::f16},       {StudentT{0.3}, DType::f16},
      {Lognormal{12, 1}, DType::f16},     {LogGamma{1e-4}, DType::f16},
      {Wald{1e5, 1e5}, DType::f16},       {Uniform{0, 1e-30}, DType::bf16},
      {StochasticRound{1e5}, DType::f16}, {TruncatedNormal{0, 1e5, 0, infinity}, DType::f16}};
  for (const auto& [distribution, dtype] : narrow) {
    INFO(test::label(distribution, dtype));
    CHECK(refusal(distribution, dtype).ends_with("use the dtype f32"));
    CHECK_NOTHROW(distribution.check(DType::f32));
  }
  const std::vector<Distribution> wide = {Laplace{0, 1e38},
                                          Gumbel{1e39, 1},
                                          Logistic{0, 1e-40},
                                          Weibull{0.01},
                                          Pareto{0.02},
                                          Pareto{1e36},
                                          Lognormal{-100, 1},
                                          StudentT{0.02},
                                          F{1, 0.05},
                                          Chisquare{1e39},
                                          Wald{1e38, 1e38},
                                          Vonmises{0, 1e39},
                                          Triangular{0, 0, 1e39},
                                          TruncatedNormal{0, 1e38, -1, 1}};
  for (const Distribution& distribution : wide) {
    INFO(test::label(distribution, DType::f32));
    CHECK(refusal(distribution, DType::f32).ends_with("use the dtype f64"));
    CHECK_NOTHROW(distribution.check(DType::f64));
  }
}

TEST_CASE("parameters that do not suit each other are refused by name") {
  const auto says = [](const Distribution& distribution, std::string_view words) {
    return refusal(distribution, DType::f32).find(words) != std::string::npos;
  };
  CHECK(says(TruncatedNormal{0, 1, 2, 1}, "high (1) is below low (2)"));
  CHECK(says(TruncatedNormal{0, 1, infinity, infinity}, "the same infinity"));
  CHECK(says(TruncatedNormal{0, 1e-30, 1, 2}, "1e+30 deviations from loc"));
  CHECK(says(Triangular{0, 2, 1}, "mode must be from left (0) to right (1), not 2"));
  CHECK(says(Triangular{1, 0.5, 0}, "right (0) is below left (1)"));
  CHECK(says(Vonmises{1e10, 1}, "reduce it modulo 2 pi"));
}

TEST_CASE("on a device, parameters that do not suit give the marker") {
  const Device device = test::reference();
  const auto on_device = [&](float x) { return Param(device.upload(std::vector{x})); };
  const auto value = [&](const Distribution& distribution) {
    const Buffer<float> out = device.empty<float>(1);
    fill(out, distribution, {1}, {.tuning = {.workgroup_size = 1}});
    return out.read()[0];
  };
  const std::vector<std::pair<Distribution, Distribution>> pairs = {
      {Uniform{on_device(1), 2}, Uniform{on_device(3), 2}},
      {TruncatedNormal{0, 1, on_device(1), 2}, TruncatedNormal{0, 1, on_device(3), 2}},
      {Triangular{0, on_device(1), 2}, Triangular{0, on_device(3), 2}},
      {Gamma{on_device(1)}, Gamma{on_device(3e38F)}},
      {Beta{on_device(1), 2}, Beta{on_device(3e38F), 3e38}},
      {F{1, on_device(1)}, F{1, on_device(1e-37F)}},
      {Wald{on_device(1), 1e-30}, Wald{on_device(3e38F), 1e-30}},
      {Vonmises{on_device(1), 2}, Vonmises{on_device(1e30F), 2}}};
  for (const auto& [good, bad] : pairs) {
    INFO(good.family().name());
    CHECK(std::isfinite(value(good)));
    CHECK(std::isnan(value(bad)));
  }
}

}  // namespace
}  // namespace variate
