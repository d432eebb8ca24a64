#pragma once

#include <functional>
#include <optional>

#include "variate/distributions/fill/plan/tuning.hpp"

namespace variate {

/// What the autotuner found.
struct TuneResult {
  Tuning best;
  /// The time of one launch with the best tuning. `usual_seconds` is that with the default.
  double best_seconds = 0;
  Tuning usual;
  double usual_seconds = 0;
  int tunings_tried = 0;
  /// Whether the result was stored, which fails if the cache's folder cannot be written.
  bool is_remembered = false;
};

namespace sampling {

struct TunedWork {
  /// The tuning in effect, which may be a rounded form of the one asked for.
  Tuning tuning;
  /// The seconds that it takes to launch the work that many times.
  std::function<double(int repeats)> time;
};

/// A best-first search from `usual` and an earlier result, by doubling and halving each field.
/// `prepare` compiles a tuning, or throws an InputError if it is impossible.
TuneResult search_tunings(const Tuning& usual,
                          const std::function<TunedWork(const Tuning&)>& prepare, double seconds,
                          const std::optional<Tuning>& earlier = std::nullopt);

}  // namespace sampling
}  // namespace variate
