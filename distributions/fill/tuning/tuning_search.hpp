#pragma once

#include "variate/distributions/fill/tune.hpp"

namespace variate::sampling {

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

}  // namespace variate::sampling
