#include "variate/distributions/primitives/truncation.hpp"

#include <numbers>
#include <vector>

#include "variate/ir/math/library_call.hpp"

namespace variate::sampling {
namespace {

constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;

/// From here on, an ulp of the quantile would be several of the probability.
constexpr double far_start = 2;

/// The series of the offset holds while (1 + |place|) * flat_offset is below its radius.
template <class Real>
constexpr double series_radius = sizeof(Real) == 4 ? 0x1p-3 : 0x1p-5;
template <class Real>
constexpr int series_terms = sizeof(Real) == 4 ? 7 : 11;

/// The tail beyond x over the density at x.
template <class Real>
Value<Real> mills_ratio(Value<Real> x) {
  return scaled_erfc(x * (std::numbers::sqrt2 / 2)) * (root_two_pi / 2);
}

/// exp(-x), which stops where no word could tell it from 0 and its inverse is still finite.
template <class Real>
Value<Real> density(Value<Real> x) {
  return exp(-min(x, 72));
}

/// The mean density of a narrow interval over that at its middle m. With h half the width, that is
/// the sum of He_n(m) h^n / (n + 1)! over even n, where He are Hermite's polynomials.
template <class Real>
Value<Real> mean_over_middle(Value<Real> middle, Value<Real> half_width) {
  constexpr int last = sizeof(Real) == 4 ? 10 : 20;
  const Value<Real> product = middle * half_width;
  const Value<Real> square = half_width * half_width;
  Value<Real> before = 1;
  Value<Real> term = product;
  Value<Real> sum = 0;
  double factorial = 2;
  for (int n = 2; n <= last; ++n) {
    const Value<Real> next = fma(product, term, square * before * (1 - n));
    before = term;
    term = next;
    factorial *= n + 1;
    sum = n % 2 == 0 ? fma(term, 1 / factorial, sum) : sum;
  }
  return 1 + sum;
}

/// The coefficients of series_factor: [n][j] is that of (place y)^(n - 2j) y^2j. Since dz/dp is
/// 1 / density, the derivative n + 1 of z is P_n(z) / density^(n + 1), with P_0 = 1 and
/// P_n = P_(n-1)' + n z P_(n-1).
std::vector<std::vector<double>> series_coefficients(int terms) {
  std::vector<std::vector<double>> rows = {{1}};
  for (int n = 1; n < terms; ++n) {
    std::vector<double> row(n / 2 + 1);
    for (int j = 0; 2 * j < n; ++j) {
      row[j] += rows.back()[j] * n / (n + 1);
      if (const int power = n - 1 - 2 * j; power > 0) {
        row[j + 1] += rows.back()[j] * power / (n + 1);
      }
    }
    rows.push_back(row);
  }
  return rows;
}

template <class Real>
Value<Real> series_body(Value<Real> place, Value<Real> y) {
  constexpr int terms = series_terms<Real>;
  static const auto& coefficients = *new auto(series_coefficients(terms));
  const Value<Real> product = (place * y).named("product");
  const Value<Real> square = (y * y).named("square");
  Value<Real> sum;
  for (int power = terms - 1; power >= 0; --power) {
    int j = (terms - 1 - power) / 2;
    Value<Real> factor = coefficients[power + 2 * j][j];
    while (--j >= 0) {
      factor = fma(factor, square, coefficients[power + 2 * j][j]);
    }
    sum = power == terms - 1 ? factor : fma(sum, product, factor);
  }
  return sum;
}

/// Solves -log(beyond) = t (a + t / 2) - log(mills_ratio(a + t) / mills_ratio(a)), whose slope in t
/// is 1 / mills_ratio(a + t). A parabola comes within 2%, and each of Newton's steps squares that.
template <class Real>
Value<Real> far_body(Value<Real> a, Value<Real> ratio, Value<Real> beyond) {
  constexpr int steps = sizeof(Real) == 4 ? 2 : 3;
  const Value<Real> flat = (-log_of_normal(beyond) * ratio).named("flat");
  const Value<Real> curvature = 1 - 1 / fma(a, a, 8);
  Value<Real> t = 2 * flat / (1 + sqrt(fma(2 * curvature * ratio, flat, 1)));
  const Value<Real> scaled = (beyond * ratio).named("scaled");
  for (int step = 0; step < steps; ++step) {
    const Value<Real> here = mills_ratio(a + t).named("here");
    t = fma(-here, fma(t, fma(t, 0.5, a), log_of_normal(scaled / here)), t);
  }
  return t;
}

template <class Real>
End<Real> select_end(Value<bool> condition, const End<Real>& a, const End<Real>& b) {
  const auto either = [&](Value<Real> End<Real>::* member) {
    return select(condition, a.*member, b.*member);
  };
  // A mirrored end has the other tail beyond it.
  return {.beyond = either(&End<Real>::beyond),
          .slope = either(&End<Real>::slope),
          .sign = select(condition, a.sign, -b.sign),
          .series_end = either(&End<Real>::series_end),
          .place = either(&End<Real>::place),
          .length = either(&End<Real>::length)};
}

}  // namespace

template <class Real>
Truncation<Real> truncation_to(Value<Real> low, Value<Real> high, Value<Real> width) {
  // Mirrored if need be, the interval runs from a to b, with |a| <= b.
  const Value<bool> is_above = (high >= -low).named("is_above");
  const Value<Real> a = select(is_above, low, -high).named("a");
  const Value<Real> b = select(is_above, high, -low).named("b");
  const Value<Real> middle = ((a + b) * 0.5).named("middle");
  const Value<bool> is_one_sided = (a >= 0).named("is_one_sided");
  const Value<bool> is_narrow = (width * (1 + middle) < 1).named("is_narrow");
  const Value<bool> is_far = (a >= far_start).named("is_far");

  // Densities and masses are over the interval's greatest density, so that none underflows.
  const Value<Real> at_a = density(select(is_one_sided, 0, a * a * 0.5)).named("at_a");
  const Value<Real> at_b = density(select(is_one_sided, middle * width, b * b * 0.5)).named("at_b");
  const Value<Real> at_middle =
      density(select(is_one_sided, (middle + a) * width * 0.25, middle * middle * 0.5));
  const Value<Real> ratio = mills_ratio(abs(a)).named("mills_ratio");
  const Value<Real> beyond_a = flush_tiny(ratio * at_a).named("beyond_a");
  const Value<Real> beyond_b = flush_tiny(mills_ratio(b) * at_b).named("beyond_b");
  const Value<Real> unit = select(is_narrow, width, 1).named("unit");
  const Value<Real> mass_in_units =
      select(is_narrow, at_middle * mean_over_middle(middle, unit * 0.5),
             select(is_one_sided, beyond_a, root_two_pi - beyond_a) - beyond_b);

  const Value<Real> to_share =
      select(is_far, 1 / ratio, density(select(is_one_sided, a * a * 0.5, 0)) / root_two_pi);
  const Value<Real> mass = flush_tiny(flush_tiny(mass_in_units * unit) * to_share).named("mass");
  const auto end = [&](Value<Real> place, Value<Real> at_bound, Value<Real> beyond) {
    const Value<Real> length = mass_in_units / at_bound;
    const Value<Real> growth = max((1 + abs(place)) * length * unit, series_radius<Real>);
    return End<Real>{flush_tiny(beyond * to_share), mass,  -1,
                     series_radius<Real> / growth,  place, length};
  };
  End<Real> inner = end(a, at_a, beyond_a);
  inner.slope = select(is_one_sided, -mass, mass);
  inner.sign = select(is_one_sided, Value<Real>(-1), 1);
  const End<Real> outer = end(-b, at_b, beyond_b);
  return {select_end(is_above, inner, outer),
          select_end(is_above, outer, inner),
          is_narrow,
          unit,
          is_far,
          is_above,
          a,
          ratio};
}

template <class Real>
Value<Real> far_offset(const Truncation<Real>& truncation, Value<Real> beyond) {
  return call({ir::name_with_dtype<Real>("far_offset"), {"a", "mills_ratio", "beyond"}},
              far_body<Real>, truncation.distance, truncation.mills_ratio, beyond);
}

template <class Real>
Value<Real> series_factor(Value<Real> place, Value<Real> flat_offset) {
  return call({ir::name_with_dtype<Real>("series_factor"), {"place", "y"}}, series_body<Real>,
              place, flat_offset);
}

template Truncation<float> truncation_to(Value<float>, Value<float>, Value<float>);
template Truncation<double> truncation_to(Value<double>, Value<double>, Value<double>);
template Value<float> far_offset(const Truncation<float>&, Value<float>);
template Value<double> far_offset(const Truncation<double>&, Value<double>);
template Value<float> series_factor(Value<float>, Value<float>);
template Value<double> series_factor(Value<double>, Value<double>);

}  // namespace variate::sampling
