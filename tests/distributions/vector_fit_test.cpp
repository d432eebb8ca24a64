#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/binomial.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <doctest/doctest.h>

#include "tests/support/goodness_of_fit.hpp"
#include "tests/support/samples.hpp"
#include "variate/variate.hpp"

namespace variate {
namespace {

using Numbers = std::vector<double>;
using Entries = std::span<const double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Samples, each a row of the same length.
class Samples {
 public:
  Samples(const Distribution& distribution, DType dtype, const Shape& size, Math math = Math::exact)
      : count_(size[0]) {
    const Shape shape = output_shape(distribution, size);
    const AnyBuffer out = Device::best().empty(dtype, element_count(shape));
    fill(AnyTensor(out, shape), distribution, Key{.seed = 20}, {.math = math});
    values_ = test::numbers_of(out);
  }

  Numbers map(const std::function<double(Entries)>& statistic) const {
    const u64 length = values_.size() / count_;
    Numbers results(count_);
    for (u64 k = 0; k < count_; ++k) {
      results[k] = statistic(Entries(values_).subspan(k * length, length));
    }
    return results;
  }

  Numbers column(std::size_t k) const {
    return map([=](Entries row) { return row[k]; });
  }

 private:
  u64 count_;
  Numbers values_;
};

double sum_of(Entries row) {
  return std::accumulate(row.begin(), row.end(), 0.0);
}

/// Pearson's test. A value that is not among the outcomes fails it.
bool has_shares(const Numbers& values, const std::map<double, double>& shares) {
  std::map<double, double> counts;
  for (const double value : values) {
    if (std::isnan(value) || !shares.contains(value)) {
      return false;
    }
    ++counts[value];
  }
  double pearson = 0;
  for (const auto& [outcome, share] : shares) {
    const double expected = share * static_cast<double>(values.size());
    pearson += (counts[outcome] - expected) * (counts[outcome] - expected) / expected;
  }
  const auto freedom = static_cast<double>(shares.size() - 1);
  return boost::math::gamma_q(freedom / 2, pearson / 2) > test::false_alarm_rate;
}

/// Pearson's test over bins of equal probability, whose edges are found by bisection.
bool fits(Numbers values, const std::function<double(double)>& cdf, double low, double high) {
  constexpr int bins = 32;
  Numbers edges;
  std::map<double, double> shares = {{0, 1.0 / bins}};
  for (int bin = 1; bin < bins; ++bin) {
    double below = low;
    double above = high;
    for (int step = 0; step < 80; ++step) {
      const double middle = (below + above) / 2;
      (cdf(middle) * bins < bin ? below : above) = middle;
    }
    edges.push_back(above);
    shares[bin] = 1.0 / bins;
  }
  for (double& x : values) {
    x = std::isnan(x) ? x : static_cast<double>(std::ranges::lower_bound(edges, x) - edges.begin());
  }
  return has_shares(values, shares);
}

bool is_normal(const Numbers& values, double mean, double variance) {
  const double width = std::sqrt(2 * variance);
  const auto cdf = [=](double x) { return std::erfc((mean - x) / width) / 2; };
  return fits(values, cdf, mean - 9 * width, mean + 9 * width);
}

bool is_beta(const Numbers& values, double a, double b) {
  return fits(values, [=](double x) { return boost::math::ibeta(a, b, x); }, 0, 1);
}

bool all_near(const Numbers& values, double wanted, double tolerance) {
  return std::ranges::all_of(values, [=](double x) { return std::abs(x - wanted) <= tolerance; });
}

constexpr u64 many = 1 << 18;

bool fits_beta(const Numbers& values, double a, double b) {
  return fits(values, [=](double x) { return boost::math::ibeta(a, b, x); }, 0, 1);
}

bool fits_chisquare(const Numbers& values, double df) {
  const auto cdf = [=](double x) { return boost::math::gamma_p(df / 2, x / 2); };
  return fits(values, cdf, 0, df + 20 * std::sqrt(df) + 100);
}

double sum_of_powers(Entries row, double p, double unit = 1) {
  return std::accumulate(row.begin(), row.end(), 0.0, [=](double sum, double x) {
    return sum + std::pow(std::abs(x) / unit, p);
  });
}

double norm_of(Entries row, double p) {
  const double most = std::max(std::ranges::max(row), -std::ranges::min(row));
  return most * std::pow(sum_of_powers(row, p, most), 1 / p);
}

/// Whether the first, the middle and the last entry have fair and independent signs.
bool has_fair_signs(const Samples& samples, u64 d) {
  const u64 count = std::min<u64>(d, 3);
  std::map<double, double> shares;
  for (u64 pattern = 0; pattern < u64{1} << count; ++pattern) {
    shares[static_cast<double>(pattern)] = std::ldexp(1, -static_cast<int>(count));
  }
  const auto pattern_of = [&](Entries x) {
    return (x[0] < 0) + 2 * (d > 1 && x[d - 1] < 0) + 4 * (d > 2 && x[d / 2] < 0);
  };
  return has_shares(samples.map(pattern_of), shares);
}

TEST_CASE("a sphere's points have the norm 1, and favour no direction") {
  for (const auto& [dtype, error] : {std::pair(DType::f32, 4e-7), {DType::f64, 2e-14}}) {
    for (const u64 d : {1, 2, 3, 8, 9, 130, 100'000}) {
      INFO(d, " as ", name_of(dtype));
      const Samples samples(Sphere{d}, dtype, {d > 1000 ? 20U : 20'000U});
      const auto miss = [](Entries x) { return std::abs(std::sqrt(sum_of_powers(x, 2)) - 1); };
      CHECK(std::ranges::max(samples.map(miss)) <= (d == 1 ? 0 : error));
      if (d > 1000) {
        continue;
      }
      CHECK(has_fair_signs(samples, d));
      // The height along any direction, from 0 to 1, is a beta.
      const auto length = static_cast<double>(d);
      const auto last = [](Entries x) { return (1 + x.back()) / 2; };
      const auto slanted = [&](Entries x) { return (1 + sum_of(x) / std::sqrt(length)) / 2; };
      CHECK((d == 1 || fits_beta(samples.map(last), (length - 1) / 2, (length - 1) / 2)));
      CHECK((d == 1 || fits_beta(samples.map(slanted), (length - 1) / 2, (length - 1) / 2)));
    }
  }
}

TEST_CASE("a ball's points are uniform, for any norm") {
  for (const DType dtype : {DType::f32, DType::f64}) {
    for (const u64 d : {1, 2, 3, 21}) {
      for (const double p : {0.1, 1.0, 2.0, 3.5, 300.0}) {
        INFO(d, " with p = ", p, " as ", name_of(dtype));
        const Samples samples(Ball{d, p}, dtype, {20'000});
        const auto length = static_cast<double>(d);
        const auto volume = [&](Entries x) { return std::pow(norm_of(x, p), length); };
        CHECK(std::ranges::max(samples.map(volume)) < 1.001);
        CHECK(has_fair_signs(samples, d));
        if (p < 100) {
          // The powers of the entries, and what they leave of 1, are a Dirichlet.
          const auto last = [&](Entries x) { return sum_of_powers(x.last(1), p); };
          CHECK(fits_beta(samples.map(last), 1 / p, (length - 1) / p + 1));
        }
        CHECK(fits_beta(samples.map(volume), 1, 1));
      }
    }
  }
}

TEST_CASE("a ball of infinite p is a cube, and a long one keeps its radius") {
  const Samples cube(Ball{5, infinity}, DType::f32, {20'000});
  CHECK(fits_beta(cube.map([](Entries x) { return (1 + x[4]) / 2; }), 1, 1));
  const auto volume = [](Entries x) { return std::pow(norm_of(x, infinity), 5); };
  CHECK(fits_beta(cube.map(volume), 1, 1));
  for (const double p : {1.0, 2.0}) {
    const Samples samples(Ball{100'000, p}, DType::f32, {8});
    const Numbers sums = samples.map([&](Entries x) { return sum_of_powers(x, p); });
    CHECK(std::ranges::min(sums) > 1 - p * 2e-4);
    CHECK(std::ranges::max(sums) < 1 + 1e-6);
  }
}

double log_determinant(Entries matrix, u64 side) {
  Numbers rest(matrix.begin(), matrix.end());
  double sum = 0;
  for (u64 k = 0; k < side; ++k) {
    sum += std::log(rest[k * side + k]);
    for (u64 i = k + 1; i < side; ++i) {
      for (u64 j = k + 1; j < side; ++j) {
        rest[i * side + j] -= rest[i * side + k] * rest[k * side + j] / rest[k * side + k];
      }
    }
  }
  return sum;
}

TEST_CASE("a Wishart is symmetric, and its quadratic forms and its last pivot are chi-squares") {
  for (const DType dtype : {DType::f32, DType::f64}) {
    for (const u64 side : {1, 2, 3, 4, 5, 11}) {
      // The covariance of a random walk. The last of its pivots is 1.
      Numbers scale(side * side);
      for (u64 k = 0; k < scale.size(); ++k) {
        scale[k] = static_cast<double>(std::min(k / side, k % side) + 1);
      }
      for (const double excess : {0.4, 2.5, 3e4}) {
        const double df = static_cast<double>(side - 1) + excess;
        INFO(side, " with df = ", df, " as ", name_of(dtype));
        const Samples samples(Wishart{df, Array(scale, {side, side})}, dtype, {10'000});
        const auto asymmetry = [&](Entries w) {
          double most = 0;
          for (u64 k = 0; k < w.size(); ++k) {
            most = std::max(most, std::abs(w[k] - w[k % side * side + k / side]));
          }
          return most;
        };
        CHECK(std::ranges::max(samples.map(asymmetry)) == 0);
        CHECK(fits_chisquare(samples.column(0), df));
        CHECK(
            fits_chisquare(samples.map([&](Entries w) { return sum_of(w) / sum_of(scale); }), df));
        const auto last_pivot = [&](Entries w) {
          Numbers corner;
          for (u64 row = 0; row + 1 < side; ++row) {
            std::ranges::copy(w.subspan(row * side, side - 1), std::back_inserter(corner));
          }
          return std::exp(log_determinant(w, side) - log_determinant(corner, side - 1));
        };
        // Rounding would hide the least pivots of a small excess.
        CHECK((excess < 1 || fits_chisquare(samples.map(last_pivot), excess)));
      }
    }
  }
}

TEST_CASE("a Wishart of a singular scale stays in its subspace") {
  const Samples samples(Wishart{2.5, Array(Numbers{4, 0, -2, 0, 0, 0, -2, 0, 1}, {3, 3})},
                        DType::f32, {10'000});
  CHECK(fits_chisquare(samples.column(8), 2.5));
  const auto miss = [](Entries w) {
    return std::abs(w[0] - 4 * w[8]) + std::abs(w[2] + 2 * w[8]) + std::abs(w[1]) + std::abs(w[4]);
  };
  CHECK(std::ranges::max(samples.map(miss)) == 0);
}

TEST_CASE("the tests of vectors fail what is slightly wrong") {
  const Numbers normals = Samples(Normal{}, DType::f32, {many}).column(0);
  CHECK(is_normal(normals, 0, 1));
  CHECK_FALSE(is_normal(normals, 0, 1.04));
  CHECK_FALSE(
      has_shares(Samples(Bernoulli{0.308}, DType::i32, {many}).column(0), {{0, 0.7}, {1, 0.3}}));
}

TEST_CASE("dirichlet has beta marginals, sums to 1 and is neutral") {
  const Dirichlet dirichlet{Array(Numbers{0.3, 0, 2, 7.5, 0.9})};
  for (const auto& [dtype, math] :
       {std::pair(DType::f32, Math::exact), {DType::f32, Math::fast}, {DType::f64, Math::exact}}) {
    const Samples samples(dirichlet, dtype, {many}, math);
    CHECK(all_near(samples.map(sum_of), 1, dtype == DType::f32 ? 4e-7 : 1e-15));
    CHECK(all_near(samples.column(1), 0, 0));
    CHECK(is_beta(samples.column(0), 0.3, 10.4));
    CHECK(is_beta(samples.column(3), 7.5, 3.2));
    CHECK(is_beta(samples.map([](Entries x) { return x[4] / (x[4] + x[2]); }), 0.9, 2));
  }
  const Samples huge(Dirichlet{Array(Numbers{1e8, 3e8})}, DType::f32, {many});
  CHECK(is_normal(huge.column(0), 0.25, 0.25 * 0.75 / 4e8));

  const Samples shared(Dirichlet{Array(Numbers(300, 0.05))}, DType::f32, {4000});
  CHECK(all_near(shared.map(sum_of), 1, 1e-6));
  CHECK(is_beta(shared.map([](Entries x) { return sum_of(x.first(100)); }), 5, 10));
}

TEST_CASE("dirichlet with tiny concentrations puts its mass on one entry, as often as its share") {
  for (const double unit : {1e-6, 1e-20, 1e-37}) {
    const Samples samples(Dirichlet{Array(Numbers{unit, 2 * unit, 5 * unit})}, DType::f32, {many});
    CHECK(all_near(samples.map(sum_of), 1, 2e-7));
    const Numbers tops = samples.map([](Entries x) { return std::ranges::max(x); });
    CHECK(sum_of(tops) / many > 0.9999);
    const auto winner = [](Entries x) {
      return static_cast<double>(std::ranges::max_element(x) - x.begin());
    };
    CHECK(has_shares(samples.map(winner), {{0, 0.125}, {1, 0.25}, {2, 0.625}}));
  }
}

TEST_CASE("dirichlet keeps many small terms beside a large one") {
  Numbers alpha(201, 1);
  alpha[0] = 1e8;
  const Numbers firsts = Samples(Dirichlet{Array(alpha)}, DType::f32, {2000}).column(0);
  CHECK(std::abs(1 - sum_of(firsts) / 2000 - 2e-6) < 6e-8);
}

TEST_CASE("multinomial has the exact joint distribution") {
  std::map<double, double> shares;
  for (int a = 0; a <= 5; ++a) {
    for (int b = 0; a + b <= 5; ++b) {
      const int c = 5 - a - b;
      shares[100 * a + 10 * b + c] = 120 / std::tgamma(a + 1) / std::tgamma(b + 1) /
                                     std::tgamma(c + 1) * std::pow(0.2, a) * std::pow(0.55, b) *
                                     std::pow(0.25, c);
    }
  }
  for (const DType dtype : {DType::u8, DType::i64}) {
    const Samples samples(Multinomial{5, Array(Numbers{0.2, 0, 0.55, 0.25, 0})}, dtype, {many});
    CHECK(has_shares(samples.map([](Entries x) { return 100 * x[0] + 10 * x[2] + x[3]; }), shares));
    CHECK(all_near(samples.map(sum_of), 5, 0));
  }
}

TEST_CASE("multinomial keeps rare outcomes right among very many trials") {
  const Numbers pvals = {1 - 0.25 - 1e-9, 0.25, 1e-9};
  const Samples samples(Multinomial{2e9, Array(pvals)}, DType::i32, {many});
  CHECK(all_near(samples.map(sum_of), 2e9, 0));
  CHECK(is_normal(samples.column(1), 5e8, 5e8 * 0.75));
  const double none = std::exp(-2.0);
  CHECK(has_shares(samples.map([](Entries x) { return std::min(x[2], 3.0); }),
                   {{0, none}, {1, 2 * none}, {2, 2 * none}, {3, 1 - 5 * none}}));
}

TEST_CASE("multinomial does not round its probabilities to f32") {
  // A row's first entry has the words of every fourth binomial. As an f32, p is 48 trials off.
  const Numbers firsts =
      Samples(Multinomial{4e9, Array(Numbers{0.3, 0.7})}, DType::u32, {100}).column(0);
  const Numbers binomials = Samples(Binomial{4e9, 0.3}, DType::u32, {100, 4}).column(0);
  CHECK(std::abs(sum_of(firsts) - sum_of(binomials)) / 100 < 1);
}

TEST_CASE("multivariate_hypergeometric has the exact joint distribution") {
  const auto ways = boost::math::binomial_coefficient<double>;
  for (const int taken : {1, 5, 9}) {
    std::map<double, double> shares;
    for (int a = 0; a <= 3; ++a) {
      for (int b = 0; b <= 6; ++b) {
        if (const int c = taken - a - b; c >= 0 && c <= 2) {
          shares[100 * a + 10 * b + c] = ways(3, a) * ways(6, b) * ways(2, c) / ways(11, taken);
        }
      }
    }
    for (const DType dtype : {DType::u8, DType::i64}) {
      const Samples samples(MultivariateHypergeometric{Array(Numbers{3, 0, 6, 2, 0}), taken}, dtype,
                            {many});
      const auto digits = [](Entries x) { return 100 * x[0] + 10 * x[2] + x[3]; };
      CHECK(has_shares(samples.map(digits), shares));
      CHECK(all_near(samples.map(sum_of), taken, 0));
    }
  }
}

TEST_CASE("multivariate_hypergeometric keeps a rare colour right among very many items") {
  for (const auto& [unit, dtype] : {std::pair(1e9, DType::i32), {1e15, DType::i64}}) {
    const Samples samples(MultivariateHypergeometric{Array(Numbers{3 * unit - 2, 2, unit}), unit},
                          dtype, {many});
    CHECK(all_near(samples.map(sum_of), unit, 0));
    CHECK(is_normal(samples.column(2), unit / 4, unit * 0.25 * 0.75 * 0.75));
    CHECK(has_shares(samples.column(1), {{0, 9.0 / 16}, {1, 6.0 / 16}, {2, 1.0 / 16}}));
  }
}

TEST_CASE("multivariate_normal keeps a small variance that two variables share") {
  for (int c = 2; c < 62; ++c) {
    const std::array<std::array<double, 2>, 3> factor = {
        {{1, 0}, {1, 0.008}, {1.0 * c, 0.008 * c}}};
    std::vector<float> cov;
    for (const auto& a : factor) {
      for (const auto& b : factor) {
        cov.push_back(static_cast<float>(a[0] * b[0] + a[1] * b[1]));
      }
    }
    const Samples samples(MultivariateNormal{Array(Numbers(3)), Array(cov, {3, 3})}, DType::f64,
                          {2000});
    CHECK_MESSAGE(is_normal(samples.map([](Entries x) { return x[1] - x[0]; }), 0, 64e-6), c);
  }
}

TEST_CASE("multivariate_normal has its covariance, a singular one too") {
  const MultivariateNormal normal{Array(Numbers{1, -2, 30}),
                                  Array(Numbers{4, 1.2, -3, 1.2, 1, 0, -3, 0, 9}, {3, 3})};
  for (const DType dtype : {DType::f32, DType::f64}) {
    const Samples samples(normal, dtype, {many});
    CHECK(is_normal(samples.column(2), 30, 9));
    CHECK(is_normal(samples.map([](Entries x) { return x[0] - 2 * x[1]; }), 5, 8 - 4.8));
    CHECK(is_normal(samples.map(sum_of), 29, 14 + 2 * (1.2 - 3)));
  }
  const Samples flat(MultivariateNormal{Array(Numbers{0, 0, 7}),
                                        Array(Numbers{1e-20, 3, 0, 3, 9e20, 0, 0, 0, 0}, {3, 3})},
                     DType::f64, {many});
  CHECK(is_normal(flat.column(0), 0, 1e-20));
  CHECK(all_near(flat.map([](Entries x) { return x[1] / x[0]; }), 3e20, 1e7));
  CHECK(all_near(flat.column(2), 7, 0));
}

TEST_CASE("multivariate_normal takes a covariance of low rank that has been rounded") {
  constexpr u64 size = 120;
  for (const u64 rank : {5, 20, 60, 100}) {
    const Numbers x = Samples(Normal{}, DType::f64, {rank * size}).column(0);
    Numbers cov(size * size);
    for (u64 k = 0; k < cov.size(); ++k) {
      for (u64 r = 0; r < rank; ++r) {
        cov[k] += x[r * size + k / size] * x[r * size + k % size] / static_cast<double>(rank);
      }
      cov[k] = std::round(cov[k] * 1e8) / 1e8;
    }
    const Samples samples(MultivariateNormal{Array(Numbers(size)), Array(cov, {size, size})},
                          DType::f32, {2000});
    CHECK(is_normal(samples.map(sum_of), 0, sum_of(cov)));
  }
}

TEST_CASE("multivariate_normal makes a long Brownian path") {
  constexpr u64 steps = 259;
  Numbers cov;
  for (u64 k = 0; k < steps * steps; ++k) {
    cov.push_back(static_cast<double>(std::min(k / steps, k % steps) + 1));
  }
  const Samples paths(MultivariateNormal{Array(Numbers(steps)), Array(cov, {steps, steps})},
                      DType::f32, {2000});
  CHECK(is_normal(paths.column(steps - 1), 0, steps));
  CHECK(is_normal(paths.map([](Entries x) { return x[steps - 1] - x[steps - 2]; }), 0, 1));
}

TEST_CASE("categorical follows the softmax, at any offset and temperature") {
  for (const auto& [offset, heat] :
       {std::pair(0.0, 1.0), {-1e4, 1.0}, {1e7, 1.0}, {5.0, 0.0078125}, {0.0, 1e10}}) {
    const Numbers logits = {offset, -infinity, offset + heat, offset - 3 * heat, offset};
    const double sum = 2 + std::numbers::e + std::exp(-3);
    for (const Math math : {Math::exact, Math::fast}) {
      CHECK(has_shares(
          Samples(Categorical{Array(logits), heat}, DType::i32, {many}, math).column(0),
          {{0, 1 / sum}, {2, std::numbers::e / sum}, {3, std::exp(-3) / sum}, {4, 1 / sum}}));
    }
  }
  const Array vast(Numbers{3e38, -3e38, 3e38, 3e38});
  CHECK(has_shares(Samples(Categorical{vast}, DType::i32, {many}).column(0),
                   {{0, 1.0 / 3}, {2, 1.0 / 3}, {3, 1.0 / 3}}));
  CHECK(all_near(Samples(Categorical{vast, 0}, DType::i32, {100}).column(0), 0, 0));

  Numbers logits(301);
  std::map<double, double> shares;
  for (int k = 0; k < 301; ++k) {
    logits[k] = std::log(k + 50);
    shares[k] = (k + 50) / (301.0 * 200);
  }
  CHECK(has_shares(Samples(Categorical{Array(logits)}, DType::i16, {60'000}).column(0), shares));
}

TEST_CASE("choice takes each next entry by its share of the weights that are left") {
  for (const double unit : {1.0, 1e-300, 1e307}) {
    const Numbers weights = {1, 0, 5, 2.5, 0.5};
    Numbers scaled;
    std::map<double, double> shares;
    for (int a = 0; a < 5; ++a) {
      scaled.push_back(weights[a] * unit);
      for (int b = 0; b < 5; ++b) {
        if (a != b && weights[a] * weights[b] > 0) {
          shares[10 * a + b] = weights[a] / 9 * weights[b] / (9 - weights[a]);
        }
      }
    }
    const Samples samples(Choice{Array(scaled)}, DType::i32, {many, 2});
    CHECK(has_shares(samples.map([](Entries x) { return 10 * x[0] + x[1]; }), shares));
  }
  const Samples ranked(Choice{Array(Numbers{1e-200, 1e200, 0, 1})}, DType::i32, {1000, 3});
  CHECK(all_near(ranked.map([](Entries x) { return 100 * x[0] + 10 * x[1] + x[2]; }), 130, 0));
}

TEST_CASE("choice of all of many equal weights is a shuffle, with no lean toward their order") {
  constexpr u64 size = 300'001;
  Samples(Choice{Array(Numbers(size, 1))}, DType::i32, {1, size}).map([&](Entries order) {
    Numbers rises;
    for (u64 k = 1; k < size; k += 2) {
      rises.push_back(order[k] > order[k - 1] ? 1 : 0);
    }
    CHECK(has_shares(rises, {{0, 0.5}, {1, 0.5}}));
    std::vector<bool> seen(size);
    for (const double entry : order) {
      seen.at(static_cast<u64>(entry)) = true;
    }
    CHECK(std::ranges::count(seen, true) == size);
    return 0;
  });
}

}  // namespace
}  // namespace variate
