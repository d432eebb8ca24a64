#pragma once

#include <functional>
#include <string>

#include "variate/distributions/fill/fill.hpp"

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
  /// The counts beyond the four outermost edges on each side, by Poisson's law.
  double tails;
  /// 0 if the least or the greatest value is impossible or not finite, and otherwise 1.
  double support;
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

/// The size of a long test: `full`, or VARIATE_TEST_SIZE for a trial run.
u64 long_size(u64 full);

/// Samples on the best device, with a seed that is fixed by the case's own label.
Fit measure_fit(const Distribution& distribution, DType dtype, const Cdf& cdf,
                const FitOptions& options = {});

/// The same for an f32 or a count, at a size that no memory holds: the values are made and counted
/// on the device, and the bins reach to one value in 2^24. It leaves `correlation` at 1.
Fit measure_fit_on_device(const Distribution& distribution, DType dtype, const Cdf& cdf,
                          const FitOptions& options);

}  // namespace variate::test
