#pragma once

#include <functional>
#include <string>

#include "variate/distributions/fill.hpp"

namespace variate::test {

using Cdf = std::function<long double(long double)>;

/// A right sampler fails each single check with at most this probability.
inline constexpr double false_alarm_rate = 1e-7;

/// The p-values of one sample against an exact CDF, with the dtype's rounding allowed for.
struct Fit {
  /// Pearson's, over about a hundred bins that narrow toward both tails.
  double chi_square;
  /// The largest gap between the two CDFs, by the Dvoretzky-Kiefer-Wolfowitz bound.
  double largest_gap;
  /// The mean and the variance of the values' normal scores, which exist for every distribution.
  double moments;
  /// Of the scores at lags 1 to 4 and 16, and against the next seed and the next stream.
  double correlation;

  double worst() const;
  bool passes() const { return worst() > false_alarm_rate; }
  std::string text() const;
};

struct FitOptions {
  u64 size = 1 << 20;
  FillOptions fill = {};
  /// How far off the next seed is.
  u64 seed_step = 1;
};

/// Samples on the best device, with a seed that is fixed by the case's own label.
Fit measure_fit(const Distribution& distribution, DType dtype, const Cdf& cdf,
                const FitOptions& options = {});

}  // namespace variate::test
