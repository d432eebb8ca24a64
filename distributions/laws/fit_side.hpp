#pragma once

#include <functional>

#include "variate/distributions/laws/flank.hpp"
#include "variate/ir/core/type.hpp"

namespace variate::sampling {

/// A law's quantiles on the host.
struct Quantiles {
  const Flanks& flanks;
  /// Turns a place of the flanks' variable into a value. It never falls.
  std::function<double(double)> value_at;
  double least;
  double greatest;
};

/// The quantile over a run of a TableFormat's keys. On the upper side it is negated, so that it
/// always rises with the key.
struct Arc {
  bool is_level() const { return rise.coefficients.size() == 1; }

  u64 first_key;
  u64 last_key;
  /// The probability of those keys.
  double share;
  double start;
  /// What is added to the start, by the share of the way to the last key.
  Polynomial rise = {{0}};
  /// How much error the rounding of its coefficients may still add.
  double room = 0;
};

struct FittedSide {
  /// How many of the first cells the tail stands for.
  std::size_t tail_cells;
  std::vector<Arc> tail;
  std::vector<std::vector<Arc>> cells;
  /// The end of the support, as a value of the dtype.
  double least;
  double median;
};

/// Interpolates the quantile, and splits each arc until its error in probability is small enough,
/// as in Derflinger, Hörmann and Leydold, "Random variate generation by numerical inversion when
/// only the density is known" (2010).
FittedSide fit_side(const Quantiles& quantiles, DType dtype, bool is_upper);

}  // namespace variate::sampling
