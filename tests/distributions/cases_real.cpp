#include <algorithm>
#include <cmath>
#include <numbers>

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include "tests/distributions/cases.hpp"
#include "variate/distributions/samplers.hpp"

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

}  // namespace

std::vector<Case> real_cases() {
  const Dtypes f32 = {DType::f32};
  const Dtypes wide = {DType::f32, DType::f64};
  return {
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
  };
}

}  // namespace variate::test
