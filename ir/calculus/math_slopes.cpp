#include "variate/ir/calculus/math_slopes.hpp"

#include <array>
#include <map>
#include <numbers>
#include <ranges>

#include "variate/ir/calculus/rules.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::ir {
namespace {

using Arguments = std::span<const AnyValue>;
using std::numbers::ln2;
using std::numbers::pi;

constexpr double erf_factor = 2 * std::numbers::inv_sqrtpi;

AnyValue digamma(AnyValue x) {
  const AnyValue positive = select(x < 0, 1 - x, x);
  const AnyValue direct = log(positive) + digamma_excess(positive);
  return select(x < 0, direct - pi / tan(pi * (x - round(x))), direct);
}

AnyValue arcsine_slope(AnyValue x) {
  return rsqrt((1 - x) * (1 + x));
}

AnyValue sigmoid_slope(AnyValue x) {
  const AnyValue lesser = sigmoid(-abs(x));
  return lesser * (1 - lesser);
}

AnyValue pow_slope(Arguments x, AnyValue y, std::size_t k) {
  return k == 0 ? select(held(x[1] == 0), 0, x[1] * pow(x[0], x[1] - 1))
                : select(held(y == 0), 0, y * log(x[0]));
}

}  // namespace

MathSlope math_slope_of(const Function& function) {
  using X = Arguments;
  using Y = AnyValue;
  using K = std::size_t;
  static const auto& slopes = *new std::map<std::string_view, MathSlope>{
      {"log", [](X x, Y, K) { return 1 / x[0]; }},
      {"log_of_normal", [](X x, Y, K) { return 1 / x[0]; }},
      {"log2", [](X x, Y, K) { return std::numbers::log2e / x[0]; }},
      {"log1p", [](X x, Y, K) { return 1 / (1 + x[0]); }},
      {"exp", [](X, Y y, K) { return y; }},
      {"exp2", [](X, Y y, K) { return y * ln2; }},
      {"expm1", [](X x, Y, K) { return exp(x[0]); }},
      {"pow", pow_slope},
      {"rsqrt", [](X x, Y y, K) { return -0.5 * y / x[0]; }},
      {"sin", [](X x, Y, K) { return cos(x[0]); }},
      {"cos", [](X x, Y, K) { return -sin(x[0]); }},
      {"sin_cos",
       [](X, Y y, K) { return variate::make_line({elements_of(y)[1], -elements_of(y)[0]}); }},
      {"tan", [](X, Y y, K) { return 1 + y * y; }},
      {"asin", [](X x, Y, K) { return arcsine_slope(x[0]); }},
      {"acos", [](X x, Y, K) { return -arcsine_slope(x[0]); }},
      {"atan", [](X x, Y, K) { return 1 / (1 + x[0] * x[0]); }},
      {"atan2", [](X x, Y, K k) { return (k == 0 ? x[1] : -x[0]) / (x[0] * x[0] + x[1] * x[1]); }},
      {"tanh", [](X x, Y, K) { return 4 * sigmoid_slope(2 * x[0]); }},
      {"sigmoid", [](X x, Y, K) { return sigmoid_slope(x[0]); }},
      {"erf", [](X x, Y, K) { return erf_factor * exp(-x[0] * x[0]); }},
      {"erfc", [](X x, Y, K) { return -erf_factor * exp(-x[0] * x[0]); }},
      {"scaled_erfc", [](X x, Y y, K) { return 2 * x[0] * y - erf_factor; }},
      {"normal_quantile",
       [](X, Y y, K) { return std::numbers::sqrt2 / std::numbers::inv_sqrtpi * exp(0.5 * y * y); }},
      {"lgamma", [](X x, Y, K) { return digamma(x[0]); }},
  };
  const std::string_view name = function.name;
  const bool has_dtype = name.ends_with("_f32") || name.ends_with("_f64");
  const auto found = has_dtype ? slopes.find(name.substr(0, name.size() - 4)) : slopes.end();
  return found == slopes.end() ? nullptr : found->second;
}

AnyValue digamma_excess_of_large(AnyValue x) {
  // The Bernoulli numbers B(2k) over 2k.
  static constexpr std::array terms = {1.0 / 12,   -1.0 / 120, 1.0 / 252,
                                       -1.0 / 240, 1.0 / 132,  -691.0 / 32760};
  const DType dtype = x.type().scalar;
  const AnyValue inverse = 1 / x;
  AnyValue sum = literal(dtype, 0.0, SourceLine::here());
  for (const double term :
       std::span(terms).first(dtype == DType::f64 ? 6 : 3) | std::views::reverse) {
    sum = fma(sum, inverse * inverse, term);
  }
  return -inverse * fma(sum, inverse, 0.5);
}

AnyValue digamma_excess(AnyValue x) {
  const int steps = x.type().scalar == DType::f64 ? 16 : 8;
  const AnyValue is_small = x < steps;
  AnyValue added = log(x + steps) - log(x);
  for (int k = steps - 1; k >= 0; --k) {
    added = added - 1 / (x + k);
  }
  return digamma_excess_of_large(select(is_small, x + steps, x)) + select(is_small, added, 0);
}

}  // namespace variate::ir
