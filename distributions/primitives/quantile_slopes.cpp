#include "variate/distributions/primitives/quantile_slopes.hpp"

#include <cmath>
#include <numbers>
#include <ranges>

#include "variate/distributions/primitives/bounds.hpp"
#include "variate/ir/calculus/math_slopes.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/library_call.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

template <class Real>
constexpr bool is_wide = sizeof(Real) == 8;

using Series = std::vector<double>;

/// With y = log(x / shape), h = shape * dlog(x) / dshape solves
///     h (e^y - 1) = y - (digamma(shape) - log(shape)) + h' / shape.
/// Gives the Taylor series in y of the terms of h in powers of 1 / shape. The first is
/// y / (e^y - 1), and the digamma only cancels the constant of each term's derivative.
std::vector<Series> large_shape_terms(std::size_t count, std::size_t length) {
  Series first(length);
  first[0] = 1;
  for (std::size_t n = 1; n < length; ++n) {
    double factorial = 1;
    for (std::size_t j = 1; j <= n; ++j) {
      factorial *= static_cast<double>(j + 1);
      first[n] -= first[n - j] / factorial;
    }
  }
  std::vector<Series> terms = {first};
  while (terms.size() < count) {
    Series next(terms.back().size() - 2);
    for (std::size_t n = 0; n < next.size(); ++n) {
      for (std::size_t j = 0; j <= n; ++j) {
        next[n] += static_cast<double>(j + 2) * terms.back()[j + 2] * first[n - j];
      }
    }
    terms.push_back(next);
  }
  return terms;
}

template <class Real>
Value<Real> slope_of_large_shape(Value<Real> shape, Value<Real> y) {
  const std::vector<Series> terms =
      large_shape_terms(is_wide<Real> ? 10 : 5, is_wide<Real> ? 31 : 13);
  const Value<Real> inverse = 1 / shape;
  Value<Real> sum = 0;
  for (const Series& series : terms | std::views::reverse) {
    Value<Real> term = series.back();
    for (const double coefficient : series | std::views::reverse | std::views::drop(1)) {
      term = fma(term, y, coefficient);
    }
    sum = (sum + term) * inverse;
  }
  return sum;
}

/// By Legendre's continued fraction for the upper tail. `gap` is digamma(shape) - log(x).
template <class Real>
Value<Real> slope_in_upper_tail(Value<Real> shape, Value<Real> x, Value<Real> gap) {
  constexpr i32 depth = is_wide<Real> ? 36 : 8;
  Var<Real> inverse(1 / (x + (2 * depth + 1) - shape), "inverse");
  Var<Real> slope(-1, "slope");
  for_<i32>(0, depth, [&](Value<i32> done) {
    const Value<Real> k = cast<Real>(depth - done);
    const Value<Real> quotient = k * (k - shape) * inverse;
    slope = fma(fma(quotient, slope, k), inverse, -1);
    inverse = 1 / (x + (2 * k - 1) - shape - quotient);
  });
  return -fma(slope, inverse, gap) * inverse;
}

/// A small shape is reached from a large one, since the CDFs of shapes that differ by 1 differ by a
/// density. That magnifies errors in the upper tail.
template <class Real>
Value<Real> log_gamma_slope(Value<Real> log_x, Value<Real> shape) {
  constexpr i32 steps = is_wide<Real> ? 24 : 8;
  const Value<bool> is_small = (shape < steps).named("is_small");
  const Value<Real> large = select(is_small, shape + steps, shape).named("large");
  const Value<Real> y = (log_x - log_of_normal(large)).named("y");
  // The series ends at 2 pi. A large shape never gets below -4, and a small one loses its error.
  Var<Real> slope(slope_of_large_shape(large, max(y, -4)), "slope");
  if_(is_small, [&] {
    const Value<Real> x = flush_tiny(exp(log_x)).named("x");
    Var<Real> gap(Value<Real>(ir::digamma_excess_of_large(large.any())) - y, "gap");
    for_<i32>(0, steps, Unroll{8}, [&](Value<i32> done) {
      const Value<Real> inverse = 1 / (shape + cast<Real>(steps - 1 - done));
      slope = fma(x, slope, gap) * inverse;
      gap -= inverse;
    });
    if_(x > fma(shape, 1.5, 4), [&] { slope = slope_in_upper_tail<Real>(shape, x, gap); });
  });
  return keep_finite<Real>(dtype_of<Real>(), slope);
}

template <class Real>
struct Integrand {
  /// It falls from 0.
  Value<Real> log_weight;
  Value<Real> factor;
};

template <class Real>
struct Integrals {
  Value<Real> weight;
  Value<Real> product;
};

/// Integrates from 0 to infinity, by the trapezoidal rule in t, where s = scale exp(t - e^-t). The
/// weight must not change much within `scale`.
template <class Real, class Function>
Integrals<Real> integrate(Value<Real> scale, const Function& integrand) {
  constexpr double step = is_wide<Real> ? 0.08 : 0.2;
  constexpr double start = is_wide<Real> ? -3.5 : -2.75;
  constexpr double negligible = is_wide<Real> ? -38 : -18;
  Var<Real> weights(0, "weights");
  Var<Real> products(0, "products");
  for_<i32>(0, static_cast<i32>(56 / step), [&](Value<i32> node) {
    const Value<Real> t = fma(cast<Real>(node), step, start);
    const Value<Real> bend = exp(-t);
    const Value<Real> s = (scale * exp(t - bend)).named("s");
    const Integrand<Real> there = integrand(s);
    break_if(there.log_weight < negligible);
    const Value<Real> weight = exp(min(there.log_weight, 0)) * s * (1 + bend);
    weights += weight;
    products = fma(weight, there.factor, products);
  });
  return {weights * step, products * step};
}

/// Two shares that sum to 1, or what goes with each.
template <class Real>
struct Pair {
  Value<Real> upper;
  Value<Real> lower;
};

/// How much the logarithms of two shares grow when that of their ratio grows by s. It starts from
/// the lesser share, where nothing cancels.
template <class Real>
Pair<Real> log_growth(const Pair<Real>& shares, Value<Real> s) {
  const Value<bool> is_upper = shares.upper < shares.lower;
  const Value<Real> own = select(is_upper, s, -s);
  const Value<Real> total =
      log1p(min(shares.upper, shares.lower) * expm1(min(own, 60))) + max(own - 60, 0);
  return {select(is_upper, own, 0) - total, select(is_upper, 0, own) - total};
}

/// The derivative of the CDF is the integral of the density times its score over either tail. This
/// takes the tail away from the mode, which is at 0.
template <class Real>
Value<Real> log_ratio_slope(Value<Real> log_ratio, Value<Real> own, Value<Real> other) {
  const auto excess = [](Value<Real> x) { return Value<Real>(ir::digamma_excess(x.any())); };
  const Value<Real> total = own + other;
  const Pair<Real> means = {own / total, other / total};
  const Pair<Real> grown = log_growth(means, log_ratio);
  const Pair<Real> shares = {flush_tiny(means.upper * exp(grown.upper)),
                             flush_tiny(means.lower * exp(grown.lower))};
  const Value<Real> centre = (excess(total) - excess(own)).named("centre");
  const Value<Real> side = select(log_ratio < 0, -1, Value<Real>(1)).named("side");
  const Value<Real> rate =
      abs(own * shares.lower - other * shares.upper) + sqrt(total * shares.upper * shares.lower);
  const Integrals<Real> tail = integrate(1 / max(rate, 1), [&](Value<Real> s) {
    const Pair<Real> growth = log_growth(shares, side * s);
    const Value<Real> log_share = grown.upper + growth.upper;
    const Value<Real> score = centre - (expm1(log_share) - log_share);
    return Integrand<Real>{fma(own, growth.upper, other * growth.lower), own * score};
  });
  return keep_finite(dtype_of<Real>(), side * tail.product / own);
}

/// The score is the mean of the drop, 1 - cos, less the drop itself.
template <class Real>
Value<Real> vonmises_slope(Value<Real> angle, Value<Real> kappa) {
  const auto tail_from = [&](Value<Real> start) {
    const Value<Real> width = max(std::numbers::pi - start, 0x1p-40).named("width");
    const Value<Real> rate = kappa * abs(sin(start)) + sqrt(kappa) + 2 / width;
    return integrate(1 / rate, [&](Value<Real> s) {
      const Value<Real> half_way = width * expm1(-s / width) * -0.5;
      const Value<Real> sine = sin(fma(start, 0.5, half_way));
      const Value<Real> fall = 2 * kappa * sin(start + half_way) * sin(half_way);
      return Integrand<Real>{-fall - s / width, 2 * sine * sine};
    });
  };
  const Integrals<Real> whole = tail_from(0);
  const Integrals<Real> tail = tail_from(abs(angle));
  const Value<Real> slope = whole.product / whole.weight * tail.weight - tail.product;
  return select(angle < 0, -slope, slope);
}

}  // namespace

template <class Real>
Value<Real> slope_of_log_gamma(Value<Real> log_x, Value<Real> shape) {
  return call({ir::name_with_dtype<Real>("log_gamma_slope"), {"log_x", "shape"}},
              log_gamma_slope<Real>, log_x, shape);
}

template <class Real>
Value<Real> as_log_gamma(Value<Real> log_x, Value<Real> shape) {
  return with_slopes(
      log_x, [&]() -> std::vector<Slope> { return {{shape, slope_of_log_gamma(log_x, shape)}}; });
}

template <class Real>
Value<Real> as_log_ratio(Value<Real> log_ratio, Value<Real> upper_shape, Value<Real> lower_shape) {
  const auto slope = [](Value<Real> value, Value<Real> own, Value<Real> other) {
    return call({ir::name_with_dtype<Real>("log_ratio_slope"), {"log_ratio", "own", "other"}},
                log_ratio_slope<Real>, value, own, other);
  };
  return with_slopes(log_ratio, [&]() -> std::vector<Slope> {
    return {{upper_shape, slope(log_ratio, upper_shape, lower_shape)},
            {lower_shape, -slope(-log_ratio, lower_shape, upper_shape)}};
  });
}

template <class Real>
Value<Real> as_vonmises(Value<Real> angle, Value<Real> kappa) {
  return with_slopes(angle, [&]() -> std::vector<Slope> {
    return {{kappa, call({ir::name_with_dtype<Real>("vonmises_slope"), {"angle", "kappa"}},
                         vonmises_slope<Real>, angle, kappa)}};
  });
}

template Value<float> slope_of_log_gamma(Value<float>, Value<float>);
template Value<double> slope_of_log_gamma(Value<double>, Value<double>);
template Value<float> as_log_gamma(Value<float>, Value<float>);
template Value<double> as_log_gamma(Value<double>, Value<double>);
template Value<float> as_log_ratio(Value<float>, Value<float>, Value<float>);
template Value<double> as_log_ratio(Value<double>, Value<double>, Value<double>);
template Value<float> as_vonmises(Value<float>, Value<float>);
template Value<double> as_vonmises(Value<double>, Value<double>);

}  // namespace variate::sampling
