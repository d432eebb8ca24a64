#pragma once

#include <array>
#include <vector>

#include "variate/distributions/laws/polynomial.hpp"

namespace variate::sampling {

/// A stretch of a law's variable. It runs from the end that is nearer to the tail.
struct Segment {
  /// The place that has that share of the segment's mass before it.
  double place(double share) const;

  double from;
  double to;
  double mass;
  /// The mass so far, in any unit, by the share of the way from `from` to `to`.
  Polynomial shape = {{0, 1}};
  /// If it is not 0, the mass grows as this power of the distance from a pole instead.
  double power = 0;
  bool ends_at_pole = false;
};

/// A law's CDF, counted from one end, so that the tail there has its full relative precision.
class Flank {
 public:
  /// The masses may be in any unit. `noise` is how far the probabilities may be off.
  explicit Flank(std::vector<Segment> segments, double noise = 0);

  /// The place that has the probability p beyond it.
  double quantile(double p) const;
  /// The rising probabilities at which the quantile is known to bend or jump.
  const std::vector<double>& corners() const { return corners_; }
  double noise() const { return noise_; }

 private:
  std::vector<Segment> segments_;
  /// The mass before each segment, and then all of it.
  std::vector<double> before_ = {0};
  std::vector<double> corners_;
  double noise_;
};

/// The lower one, and then the upper.
using Flanks = std::array<Flank, 2>;

}  // namespace variate::sampling
