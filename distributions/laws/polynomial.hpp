#pragma once

#include <span>
#include <vector>

namespace variate::sampling {

/// A polynomial on the host, for an argument from 0 to 1. The constant term is first.
struct Polynomial {
  double operator()(double t) const;
  /// The one that is 0 at 0.
  Polynomial integral() const;
  /// Where it has that value, if it rises from 0 to `at_end`.
  double solve(double value, double at_end) const;

  std::vector<double> coefficients;
};

struct Interpolant {
  Polynomial polynomial;
  /// The size of its last few terms, which estimates its distance from the function.
  double error;
};

/// The polynomial through the points (t[k], y[k]). It is most accurate if each t is far from those
/// before it.
Interpolant interpolate(std::span<const double> t, std::span<const double> y);

}  // namespace variate::sampling
