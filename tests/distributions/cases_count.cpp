#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/distributions/cases.hpp"
#include "variate/distributions/samplers.hpp"
#include "variate/distributions/weights.hpp"

namespace variate::test {
namespace {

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

std::vector<Case> count_cases() {
  return {
      bits(DType::u32),
      bits(DType::u8),

      bernoulli(0.3),
      bernoulli(0.5),
      bernoulli(0.99),

      discrete({1, 0, 5, 2.5, 0.25, 9}, 3, DiscreteMethod::alias),
      discrete({1, 0, 5, 2.5, 0.25, 9}, -3, DiscreteMethod::cdf),
      discrete(ragged_weights(1000), 0, DiscreteMethod::alias),
      discrete(ragged_weights(1000), 0, DiscreteMethod::cdf),
      discrete({1e308, 1.5e308, 0, 1.7e308}, 0, DiscreteMethod::alias),
  };
}

}  // namespace variate::test
