#include "variate/distributions/laws/polynomial.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace variate::sampling {

double Polynomial::operator()(double t) const {
  double sum = 0;
  for (const double coefficient : std::views::reverse(coefficients)) {
    sum = sum * t + coefficient;
  }
  return sum;
}

Polynomial Polynomial::integral() const {
  Polynomial result{std::vector<double>(coefficients.size() + 1)};
  for (std::size_t k = 0; k < coefficients.size(); ++k) {
    result.coefficients[k + 1] = coefficients[k] / static_cast<double>(k + 1);
  }
  return result;
}

/// Newton's method, which bisects whenever it would leave the interval that holds the root.
double Polynomial::solve(double value, double at_end) const {
  constexpr int most_steps = 100;
  double low = 0;
  double high = 1;
  double t = std::clamp(value / at_end, low, high);
  for (int step = 0; step < most_steps; ++step) {
    double sum = 0;
    double slope = 0;
    for (const double coefficient : std::views::reverse(coefficients)) {
      slope = slope * t + sum;
      sum = sum * t + coefficient;
    }
    (sum < value ? low : high) = t;
    const double next = t - (sum - value) / slope;
    const bool is_inside = next >= low && next <= high;
    // Each step doubles the digits, so this one has them all.
    if (is_inside && std::abs(next - t) <= 0x1p-30 * t) {
      return next;
    }
    t = is_inside ? next : (low + high) / 2;
  }
  return t;
}

/// Newton's divided differences, which are then multiplied out.
Interpolant interpolate(std::span<const double> t, std::span<const double> y) {
  const std::size_t count = t.size();
  std::vector<double> terms(y.begin(), y.end());
  for (std::size_t order = 1; order < count; ++order) {
    for (std::size_t k = count - 1; k >= order; --k) {
      terms[k] = (terms[k] - terms[k - 1]) / (t[k] - t[k - order]);
    }
  }
  // A product of k factors t - t[j] is about as large as 2 / 4^k.
  double error = 0;
  for (std::size_t k = std::max<std::size_t>(count, 4) - 3; k < count; ++k) {
    error += std::abs(terms[k]) * 2 / static_cast<double>(std::size_t{1} << (2 * k));
  }
  for (std::size_t node = count - 1; node-- > 0;) {
    for (std::size_t k = node; k + 1 < count; ++k) {
      terms[k] -= t[node] * terms[k + 1];
    }
  }
  return {{std::move(terms)}, error};
}

}  // namespace variate::sampling
