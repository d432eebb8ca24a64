#include "tests/distributions/cases.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "variate/distributions/catalogue.hpp"
#include "variate/distributions/samplers.hpp"
#include "variate/distributions/weights.hpp"

namespace variate::test {
namespace {

using Dtypes = std::vector<DType>;

Case uniform(double low, double high, Dtypes dtypes = {}) {
  const auto cdf = [=](Number x) {
    return std::clamp<Number>((x - low) / (Number{high} - low), 0, 1);
  };
  return {Uniform{low, high}, cdf, std::move(dtypes)};
}

Case normal(double loc, double scale, Dtypes dtypes = {}) {
  const auto cdf = [=](Number x) {
    return std::erfc((loc - x) / scale / std::numbers::sqrt2_v<Number>) / 2;
  };
  return {Normal{loc, scale}, cdf, std::move(dtypes)};
}

Case gamma(double shape, double scale, Dtypes dtypes = {}) {
  const auto cdf = [=](Number x) { return boost::math::gamma_p(Number{shape}, x / scale); };
  return {Gamma{shape, scale}, cdf, std::move(dtypes)};
}

Case beta(double a, double b, Dtypes dtypes = {}) {
  const auto cdf = [=](Number x) { return boost::math::ibeta(Number{a}, Number{b}, x); };
  return {Beta{a, b}, cdf, std::move(dtypes)};
}

Case bernoulli(double p) {
  return {Bernoulli{p}, [=](Number x) { return x < 1 ? 1 - p : 1; }};
}

Case discrete(const std::vector<double>& weights, int offset, DiscreteMethod method) {
  const auto cdf = [=](Number x) {
    const auto count =
        static_cast<int>(std::clamp<Number>(std::ceil(x) - offset, 0, weights.size()));
    return std::accumulate(weights.begin(), weights.begin() + count, Number{0}) /
           std::accumulate(weights.begin(), weights.end(), Number{0});
  };
  return {Discrete{Weights(weights), offset, method}, cdf};
}

std::vector<double> ragged_weights(std::size_t count) {
  std::vector<double> weights(count);
  for (std::size_t k = 0; k < count; ++k) {
    weights[k] = static_cast<double>(k * k % 11) / static_cast<double>(1 + k % 50);
  }
  return weights;
}

Case bits(DType dtype) {
  return {Bits{}, [=](Number x) { return std::ldexp(std::ceil(x), -bits_of(dtype)); }, {dtype}};
}

}  // namespace

const std::vector<Case>& cases() {
  static const Dtypes f32 = {DType::f32};
  static const Dtypes wide = {DType::f32, DType::f64};
  static const std::vector<Case> table = {
      bits(DType::u32),
      bits(DType::u8),

      uniform(-1, 3),
      uniform(0, 1),
      uniform(-3e38, 3e38, {DType::bf16, DType::f32}),
      uniform(1e-32, 2e-32, wide),
      uniform(-1.5e308, 1.7e308, {DType::f64}),

      normal(1, 2),
      normal(0, 1, wide),
      normal(0, 1e-30, wide),
      normal(-1e30, 1e29, wide),

      gamma(2.5, 2),
      gamma(0.3, 1),
      gamma(1e-3, 1, wide),
      gamma(1e-2, 1e30, f32),
      gamma(0.999, 1, wide),
      gamma(1, 1, wide),
      gamma(30, 1e-20, wide),
      gamma(1e3, 1, wide),
      gamma(1e8, 1, wide),

      beta(2, 5),
      beta(0.5, 0.5),
      beta(1e-3, 1e-3, wide),
      beta(1e-2, 3, wide),
      beta(40, 0.1, wide),
      beta(1, 1, f32),
      beta(1e5, 3e5, wide),

      bernoulli(0.3),
      bernoulli(0.5),
      bernoulli(0.99),

      discrete({1, 0, 5, 2.5, 0.25, 9}, 3, DiscreteMethod::alias),
      discrete({1, 0, 5, 2.5, 0.25, 9}, -3, DiscreteMethod::cdf),
      discrete(ragged_weights(1000), 0, DiscreteMethod::alias),
      discrete(ragged_weights(1000), 0, DiscreteMethod::cdf),
      discrete({1e308, 1.5e308, 0, 1.7e308}, 0, DiscreteMethod::alias),
  };
  return table;
}

std::vector<Distribution> typical_distributions() {
  std::vector<Distribution> distributions;
  for (const Family* family : catalogue()) {
    const auto is_its_own = [&](const Case& row) { return &row.distribution.family() == family; };
    const auto row = std::ranges::find_if(cases(), is_its_own);
    if (row == cases().end()) {
      throw Error(family->name() + " is in the catalogue, but has no row in the table of cases");
    }
    distributions.push_back(row->distribution);
  }
  return distributions;
}

std::vector<DType> dtypes_of(const Case& row) {
  const Family& family = row.distribution.family();
  if (!row.dtypes.empty()) {
    return row.dtypes;
  }
  if (family.description.output == Output::real) {
    return {DType::f16, DType::bf16, DType::f32, DType::f64};
  }
  return {family.default_dtype(default_engine())};
}

}  // namespace variate::test
