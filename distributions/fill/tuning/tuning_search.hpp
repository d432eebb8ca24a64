#pragma once

#include <functional>
#include <optional>

#include "variate/distributions/fill/plan/tuning.hpp"

namespace variate {

/// What the autotuner found.
struct TuneResult {
  Tuning best;
  /// For one launch.
  double best_seconds = 0;
  Tuning usual;
  double usual_seconds = 0;
  int tunings_tried = 0;
  /// False if the cache's folder cannot be written.
  bool is_remembered = false;
};

namespace sampling {

struct TunedWork {
  /// What the tuning that was asked for came to.
  Tuning tuning;
  /// The seconds that it takes to launch the work that many times.
  std::function<double(int repeats)> time;
};

/// Best first from `usual` and from what an earlier search found, by doubling and halving.
/// `prepare` compiles a tuning, or throws an InputError if it cannot be had.
TuneResult search_tunings(const Tuning& usual,
                          const std::function<TunedWork(const Tuning&)>& prepare, double seconds,
                          const std::optional<Tuning>& earlier = std::nullopt);

}  // namespace sampling
}  // namespace variate
