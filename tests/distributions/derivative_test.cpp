#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/distributions/inverse_gaussian.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/quadrature/gauss_kronrod.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <doctest/doctest.h>
#include <fmt/core.h>

#include "tests/distributions/cases.hpp"
#include "tests/support/accuracy.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

namespace math = boost::math;

constexpr Key key{.seed = 21, .stream = 2};
constexpr double infinity = std::numeric_limits<double>::infinity();

std::vector<double> sample(const Distribution& distribution, DType dtype, u64 size = 400) {
  return test::numbers_of(test::filled(Device::best(), distribution, dtype, size, key));
}

Distribution moved(Distribution distribution, std::size_t place, Number step) {
  distribution.set(place, distribution.params()[place].number() + step);
  return distribution;
}

std::vector<std::size_t> real_places(const Distribution& distribution) {
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < distribution.params().size(); ++k) {
    if (distribution.family().description.params[k].range.kind == Range::Kind::real &&
        std::isfinite(distribution.params()[k].number())) {
      places.push_back(k);
    }
  }
  return places;
}

const std::string& name_at(const Distribution& distribution, std::size_t place) {
  return distribution.family().description.params[place].name;
}

/// The largest error, relative to the expected value or to a tenth of a typical one.
double worst_error(const std::vector<double>& found, const std::vector<double>& expected) {
  std::vector<double> sizes(expected.size());
  std::ranges::transform(expected, sizes.begin(), [](double x) { return std::abs(x); });
  std::ranges::sort(sizes);
  const double floor = 0.1 * sizes[sizes.size() / 2] + 1e-30;
  test::Worst worst;
  for (std::size_t k = 0; k < found.size(); ++k) {
    worst.note(std::abs(found[k] - expected[k]) / (std::abs(expected[k]) + floor), k);
  }
  return worst.error;
}

/// Compares with the differences of values that are drawn under one key.
void check_path(const Distribution& distribution) {
  for (const std::size_t place : real_places(distribution)) {
    INFO(test::label(distribution, DType::f64), " by ", name_at(distribution, place));
    constexpr double step = 0x1p-20;
    std::vector<double> expected = sample(moved(distribution, place, step), DType::f64);
    std::ranges::transform(expected, sample(moved(distribution, place, -step), DType::f64),
                           expected.begin(),
                           [](double a, double b) { return (a - b) / (2 * step); });
    const Distribution slope = derivative(distribution, name_at(distribution, place));
    CHECK(worst_error(sample(slope, DType::f64), expected) < 1e-5);
  }
}

TEST_CASE("a smooth sampler's derivative is that of its values under one key") {
  for (const Distribution& distribution : std::vector<Distribution>{
           Uniform{-1, 3}, Normal{1, 2}, Lognormal{0.3, 1.5}, Exponential{2}, Laplace{1, 2},
           Logistic{1, 2}, Gumbel{1, 2}, Cauchy{1, 2}, Rayleigh{2}, Maxwell{2}, Weibull{0.7},
           Pareto{3}, Power{0.4}, Triangular{-1, 0.5, 3}, TruncatedNormal{1, 2, -1, 2},
           TruncatedNormal{0, 1, 5, 5.5}, TruncatedNormal{0, 1, 7, 7.3},
           TruncatedNormal{1, 2, -15, -14}, TruncatedNormal{0.5, 2, 0, infinity}}) {
    check_path(distribution);
  }
}

using Numbers = std::vector<Number>;

struct Implicit {
  Distribution distribution;
  /// The mass below x, or above it.
  std::function<Number(const Numbers& params, Number x, bool is_upper)> tail;
};

Number gamma_tail(Number shape, Number x, bool is_upper) {
  return is_upper ? math::gamma_q(shape, x) : math::gamma_p(shape, x);
}

Number ratio_tail(Number a, Number b, Number odds, bool is_upper) {
  return is_upper ? math::ibeta(b, a, 1 / (1 + odds)) : math::ibeta(a, b, odds / (1 + odds));
}

std::vector<Implicit> implicit_rows() {
  std::vector<Implicit> rows;
  for (const double shape : {0.1, 0.9, 1.0, 2.5, 7.9, 8.0, 23.5, 24.0, 3000.0}) {
    rows.push_back({Gamma{shape, 2}, [](const Numbers& p, Number x, bool is_upper) {
                      return gamma_tail(p[0], x / p[1], is_upper);
                    }});
  }
  rows.push_back({LogGamma{0.002}, [](const Numbers& p, Number x, bool is_upper) {
                    return gamma_tail(p[0], std::exp(x), is_upper);
                  }});
  rows.push_back({Chisquare{3}, [](const Numbers& p, Number x, bool is_upper) {
                    return gamma_tail(p[0] / 2, x / 2, is_upper);
                  }});
  for (const Beta& beta :
       {Beta{2, 5}, Beta{0.1, 3}, Beta{0.9, 0.8}, Beta{500, 700}, Beta{1.5, 4000}}) {
    rows.push_back({beta, [](const Numbers& p, Number x, bool is_upper) {
                      return ratio_tail(p[0], p[1], x / (1 - x), is_upper);
                    }});
  }
  for (const F& f : {F{5, 12}, F{0.5, 0.7}}) {
    rows.push_back({f, [](const Numbers& p, Number x, bool is_upper) {
                      return ratio_tail(p[0] / 2, p[1] / 2, x * p[0] / p[1], is_upper);
                    }});
  }
  for (const double df : {0.4, 3.0, 40.0}) {
    rows.push_back({StudentT{df}, [](const Numbers& p, Number x, bool is_upper) {
                      return cdf(math::students_t_distribution(p[0]), is_upper ? -x : x);
                    }});
  }
  for (const double power : {0.5, 1.5, 8.0}) {
    rows.push_back({GeneralizedNormal{power, 0, 2}, [](const Numbers& p, Number x, bool is_upper) {
                      const Number z = (is_upper ? p[1] - x : x - p[1]) / p[2];
                      const Number half = math::gamma_q(1 / p[0], std::pow(std::abs(z), p[0])) / 2;
                      return z < 0 ? half : 1 - half;
                    }});
  }
  for (const Wald& wald : {Wald{1, 2}, Wald{3, 0.1}, Wald{2, 100}}) {
    rows.push_back({wald, [](const Numbers& p, Number x, bool is_upper) {
                      const math::inverse_gaussian_distribution law(p[0], p[1]);
                      return is_upper ? cdf(complement(law, x)) : cdf(law, x);
                    }});
  }
  for (const double kappa : {0.1, 4.0, 300.0}) {
    rows.push_back({Vonmises{0, kappa}, [](const Numbers& p, Number x, bool is_upper) {
                      const auto from = [&](Number start) {
                        return math::quadrature::gauss_kronrod<Number, 61>::integrate(
                            [&](Number t) { return std::exp(p[1] * (std::cos(t) - 1)); }, start,
                            std::numbers::pi_v<Number>, 4, 1e-17);
                      };
                      return from(is_upper ? x - p[0] : p[0] - x) / from(0) / 2;
                    }});
  }
  return rows;
}

/// How far x must move for its tail to keep its mass.
double quantile_slope(const Implicit& row, std::size_t place, Number x) {
  Numbers params;
  std::ranges::transform(row.distribution.params(), std::back_inserter(params),
                         [](const Param& param) { return param.number(); });
  const bool is_upper = row.tail(params, x, false) > 0.5;
  const auto tail = [&](Number by_param, Number by_x) {
    Numbers near = params;
    near[place] += by_param;
    return row.tail(near, x + by_x, is_upper);
  };
  const Number x_step = 0x1p-23L * std::min(std::abs(x), std::abs(1 - x) * 64);
  const Number step =
      params[place] == 0 ? x_step : 0x1p-19L * std::min(params[place], std::sqrt(params[place]));
  return static_cast<double>(-(tail(step, 0) - tail(-step, 0)) / step * x_step /
                             (tail(0, x_step) - tail(0, -x_step)));
}

TEST_CASE("an implicit derivative is that of the quantile") {
  for (const Implicit& row : implicit_rows()) {
    for (const std::size_t place : real_places(row.distribution)) {
      for (const DType dtype : {DType::f32, DType::f64}) {
        INFO(test::label(row.distribution, dtype), " by ", name_at(row.distribution, place));
        std::vector<double> expected = sample(row.distribution, dtype);
        std::ranges::transform(expected, expected.begin(),
                               [&](double x) { return quantile_slope(row, place, x); });
        const Distribution slope = derivative(row.distribution, name_at(row.distribution, place));
        CHECK(worst_error(sample(slope, dtype), expected) < (dtype == DType::f32 ? 2e-3 : 1e-7));
      }
    }
  }
}

TEST_CASE("the mean of a derivative is the derivative of the mean") {
  struct Row {
    Distribution distribution;
    const char* param;
    double expected;
  };
  for (const Row& row : std::vector<Row>{{Gamma{1e-3, 2}, "shape", 2},
                                         {Gamma{0.5, 2}, "shape", 2},
                                         {Gamma{1e6, 2}, "shape", 2},
                                         {LogGamma{1e-9}, "shape", 1e18},
                                         {Beta{0.01, 0.03}, "a", 0.03 / 0.04 / 0.04},
                                         {Beta{1e5, 3e5}, "b", -1e5 / 4e5 / 4e5},
                                         {F{3, 10}, "dfden", -2.0 / 64},
                                         {Wald{2, 3}, "mean", 1},
                                         {TruncatedNormal{0, 1e-4, 1, infinity}, "scale", 2e-4},
                                         {TruncatedNormal{0, 1e-3, -infinity, -1}, "loc", 1e-6},
                                         {NoncentralChisquare{4, 3}, "df", 1}}) {
    INFO(test::label(row.distribution, DType::f32));
    const std::vector<double> slopes =
        sample(derivative(row.distribution, row.param), DType::f32, 1 << 20);
    const double mean = std::reduce(slopes.begin(), slopes.end()) / (1 << 20);
    const double squares = std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0);
    const double error = std::sqrt(squares / (1 << 20) - mean * mean) / (1 << 10);
    CHECK(std::abs(mean - row.expected) < 5 * error + 1e-6 * std::abs(row.expected));
    CHECK(error < 0.03 * std::abs(row.expected));
  }
}

/// A sampler of one parameter, whose body is the template's argument.
template <auto body>
struct Own {
  Param a = 0.4;

  static Description describe() { return {.name = "own", .params = {{"a", &Own::a}}}; }

  template <class Real>
  auto operator()(const Draws<Real>& draws) const {
    return body(a.as<Real>(), draws);
  }
};

constexpr auto every_function = [](auto a, const auto& draws) {
  const auto x = a * (0.5 + open_unit(draws[0]));
  const auto [sine, cosine] = sin_cos(x);
  return log(x) + log2(x) * log1p(x) + exp(x) * exp2(x) - expm1(x) + pow(x, x) + rsqrt(x) +
         sin(x) * cos(x) + tan(x) + sine / cosine + asin(x) * acos(x) + atan(x) +
         atan2(x, x * x + 1) + tanh(x) * sigmoid(x) + erf(x) * erfc(x) + scaled_erfc(x) +
         normal_quantile(x) + lgamma(x) + lgamma(x - 3) + lgamma(50 * x) + abs(x - 0.4) +
         min(x, 0.5) * max(sqrt(x), 0.6);
};

constexpr auto looping = []<class Real>(Value<Real> a, const Draws<Real>& draws) {
  Var<Real> x(unit(draws[0]));
  Var<Real> before(1);
  for_<u32>(0, cast<u32>(draws[0] % 5), [&](Value<u32> k) {
    const Value<Real> old = before;
    before = x;
    if_(k % 2 == 0, [&] { x = x * a + old; }, [&] { x = sin(x) / (1 + old); });
  });
  return x.read();
};

constexpr auto composed = []<class Real>(Value<Real> a, const Draws<Real>& draws) {
  RandomStream rng(draws);
  const Value<Real> scale = rng.next<Real>(Gamma{3, a});
  const Value<Real> middle = rng.next<Real>(Normal{a, scale});
  const Value<Real> width = rng.next<Real>(Rayleigh{scale});
  return rng.next<Real>(Uniform{middle, middle + width});
};

constexpr auto kinked = [](auto a, const auto& draws) {
  const auto u = open_unit(draws[0]);
  return select(continuous(u < a), log(u / a), -log((1 - u) / (1 - a)));
};

TEST_CASE("a user's sampler is differentiated through math, loops and the built-ins") {
  check_path(Own<every_function>{});
  check_path(Own<looping>{});
  check_path(Own<composed>{});
  check_path(Own<kinked>{});
}

TEST_CASE("a pathwise derivative has a derivative too") {
  check_path(derivative(Weibull{0.7}, "a"));
  check_path(derivative(Lognormal{0.3, 0.5}, "sigma"));
  check_path(derivative(Own<looping>{}, "a"));
}

constexpr auto mixture = [](auto a, const auto& draws) {
  return select(unit(draws[0]) < a, a, -a);
};
constexpr auto rejecting = [](auto a, const auto& draws) {
  return Attempt(a * unit(draws[0]), unit(draws[1]) < a * unit(draws[0]) + 0.5);
};
constexpr auto rounding = [](auto a, const auto& draws) { return ceil(a + unit(draws[0])); };
constexpr auto by_bits = []<class Real>(Value<Real> a, const Draws<Real>& draws) {
  return bit_cast<Real>(bit_cast<WordOf<Real>>(a) + 1) * unit(draws[0]);
};
constexpr auto counting = []<class Real>(Value<Real> a, const Draws<Real>& draws) {
  RandomStream rng(draws);
  return a * rng.next<Real>(Poisson{a});
};

TEST_CASE("a derivative that would be biased is refused") {
  const auto refuses = [](const Distribution& distribution, const char* param, const char* why) {
    const std::string message =
        test::input_error([&] { sample(derivative(distribution, param), DType::f32); });
    CHECK_MESSAGE(message.find(why) != std::string::npos, message);
  };
  refuses(Own<mixture>{}, "a", "derivative_test.cpp:");
  refuses(Own<rejecting>{}, "a", "the value may jump");
  refuses(Own<rounding>{}, "a", "the value may jump");
  refuses(Own<by_bits>{}, "a", "passes through bits");
  refuses(Own<counting>{}, "a", "own has no gradient with respect to a");
  refuses(derivative(Gamma{2}, "shape"), "shape", "has no derivative itself");
  refuses(Poisson{3}, "lam", "whole numbers move in steps");
  refuses(NoncentralChisquare{0.5, 3}, "nonc", "no unbiased rule");
  refuses(StochasticRound{0.3}, "x", "no unbiased rule");
  refuses(Gamma{.shape = 2, .method = RealMethod::table}, "shape", "use method=direct");
}

TEST_CASE("a derivative has the same bits on every device") {
  for (const Distribution& slope :
       {derivative(Gamma{0.7}, "shape"), derivative(Beta{2, 0.3}, "b")}) {
    const test::Bytes expected =
        test::bytes_of(test::filled(test::reference(), slope, DType::f32, 500, key));
    for (const Device& device : test::compiled_devices()) {
      if (!device.info().is_software) {
        INFO(slope.family().name(), " on ", test::label(device));
        CHECK(test::bytes_of(test::filled(device, slope, DType::f32, 500, key)) == expected);
      }
    }
  }
}

}  // namespace
}  // namespace variate
