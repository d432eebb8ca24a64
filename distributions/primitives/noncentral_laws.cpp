// Each density is a mixture of central ones, whose shape is raised by a Poisson count. The series
// are summed on the host, in basic arithmetic and the IR's own functions.

#include "variate/distributions/primitives/noncentral_laws.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "variate/distributions/primitives/standard_laws.hpp"
#include "variate/ir/front/front.hpp"
#include "variate/ir/math/math.hpp"

namespace variate::sampling {
namespace {

double log_factorial(double k) {
  static const auto& function = *new RealFunction([](Value<double> x) { return lgamma(x + 1); });
  return function.at(k);
}

/// log(mean^k e^-mean / k!) for any real k. `gap` is mean - k, with more digits than that has.
double log_poisson(double k, double mean, double log_mean, double gap) {
  if (k < 32) {
    return (k == 0 ? 0 : k * log_mean) - mean - log_factorial(k);
  }
  const double log_k = exact_log(k);
  const double d = gap / k;
  double remainder = d - (log_mean - log_k);
  if (std::abs(d) < 0.25) {
    // d - log(1 + d), by the series of 2 atanh(v).
    const double v = d / (2 + d);
    double series = 0;
    for (int power = 21; power >= 3; power -= 2) {
      series = (series + 2.0 / power) * (v * v);
    }
    remainder = v * (d - series);
  }
  const double w = 1 / (k * k);
  const double stirling = (1.0 / 12 - w * (1.0 / 360 - w * (1.0 / 1260 - w / 1680))) / k;
  return -k * remainder - (log_k + exact_log(2 * std::numbers::pi)) / 2 - stirling;
}

/// The terms of a mixture at one place. Term j + 1 is term j times
/// (rise + slope j) / ((j + 1) (shape + j)).
struct Mixture {
  double log_sum(const std::function<double(double shape)>& log_central) const {
    const auto log_term = [&](double j) {
      return log_poisson(j, mean, exact_log(mean), mean - j) + log_central(shape + j);
    };
    const double half = (shape + 1 - slope) / 2;
    const double root = std::sqrt(half * half + std::max(rise - shape, 0.0));
    const double peak =
        std::floor(half > 0 ? std::max(rise - shape, 0.0) / (root + half) : root - half);
    const double top = log_term(peak);
    if (!std::isfinite(top)) {
      return -std::numeric_limits<double>::infinity();
    }
    // So many terms are smooth enough that a few, evenly spaced, stand for all.
    const double stride = std::floor(std::sqrt(peak) / 2);
    if (stride < 64) {
      return top + exact_log(sum_around(peak));
    }
    double sum = 1;
    for (const double step : {-stride, stride}) {
      double term = 1;
      for (int k = 1; term > 0x1p-56 && k < 64; ++k) {
        term = exact_exp(log_term(peak + k * step) - top);
        sum += term;
      }
    }
    return top + exact_log(sum * stride);
  }

  /// Over the term at the peak.
  double sum_around(double peak) const {
    double sum = 1;
    double term = 1;
    for (double j = peak; term > 0x1p-58 * sum;) {
      term *= (rise + slope * j) / ((j + 1) * (shape + j));
      sum += term;
      j += 1;
    }
    term = 1;
    for (double j = peak; j > 0 && (term > 0x1p-58 * sum || j == 1);) {
      j -= 1;
      term *= (j + 1) * (shape + j) / (rise + slope * j);
      sum += term;
    }
    return sum;
  }

  double shape;
  double mean;
  double rise;
  double slope;
};

/// A small shape leaves a long, faint lower tail, which the search for mass must not take for none.
StandardForm with_long_tail(const RealFunction& log_density, double shape, double width) {
  return {.log_density = log_density, .width = width, .points = {-1 / std::min(shape, 1.0)}};
}

}  // namespace

Law noncentral_chisquare_law(double shape, double mean) {
  const double unit = std::max(shape + mean, 1.0);
  const double log_unit = exact_log(unit);
  const auto log_density = [=](double y) {
    const double gamma = unit * exact_exp(std::min(y, 200.0));
    return Mixture{shape, mean, mean * gamma, 0}.log_sum(
        [&](double s) { return exact_log(s) + log_poisson(s, gamma, log_unit + y, gamma - s); });
  };
  return law_of(with_long_tail(log_density, shape, 1 / std::sqrt(unit)),
                [=](Value<double> y) { return exp_times(y, 2 * unit); });
}

/// A beta's density is two Poisson probabilities over a third, in which nothing cancels.
Law noncentral_f_law(double shape, double lower_shape, double mean) {
  const double odds = (shape + mean) / lower_shape;
  const double log_odds = exact_log(odds);
  const auto log_density = [=](double y) {
    const double ratio = odds * exact_exp(y);
    const bool is_low = ratio < 1;
    const double lesser = is_low ? ratio : 1 / ratio;
    const double log_sum = exact_log(1 + lesser);
    const double share = (is_low ? lesser : 1) / (1 + lesser);
    const double rest = (is_low ? 1 : lesser) / (1 + lesser);
    const double log_share = (is_low ? log_odds + y : 0) - log_sum;
    const double log_rest = (is_low ? 0 : -log_odds - y) - log_sum;
    const double slope = mean * share;
    return Mixture{shape, mean, slope * (shape + lower_shape), slope}.log_sum([&](double s) {
      const double n = s + lower_shape;
      const double log_n = exact_log(n);
      const double gap = lower_shape * share - s * rest;
      return exact_log(s / n * lower_shape) + log_poisson(s, n * share, log_n + log_share, gap) +
             log_poisson(lower_shape, n * rest, log_n + log_rest, -gap) -
             log_poisson(n, n, log_n, 0);
    });
  };
  const double width = std::sqrt(1 / std::max(shape + mean, 1.0) + 1 / std::max(lower_shape, 1.0));
  return law_of(with_long_tail(log_density, shape, width),
                [=](Value<double> y) { return exp_times(y, (shape + mean) / shape); });
}

}  // namespace variate::sampling
