#pragma once

#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/fill/tuning/tuning_search.hpp"

namespace variate {

namespace sampling {
class RememberedTuning;
}

// The autotuner. It runs only when asked, and what it finds is kept in the cache for that kind of
// device. It stops trying tunings after `seconds`, so it overruns by one compile and a final race.

/// Times fills of `out`, which it overwrites. From then on, fills of that distribution, dtype,
/// engine, math and kind of layout that ask for no tuning use the best.
TuneResult tune(const AnyTensor& out, const Distribution& distribution,
                const FillOptions& options = {}, double seconds = 10);

/// A kernel of your own that is specialised on a Tuning.
class Tunable {
 public:
  /// It may throw an InputError for a tuning that it does not take.
  using Build = std::function<Kernel(const Tuning&)>;
  /// Launches the kernel once, on typical work.
  using Launch = std::function<void(const Kernel&, const Tuning&)>;

  /// A field of `usual` that is 0 is not tuned.
  Tunable(Tuning usual, Build build);

  TuneResult tune(const Device& device, const Launch& launch, double seconds = 10) const;
  /// The best that was found for such a device, or else the usual one. What other processes found
  /// is read once for each device.
  Tuning tuning(const Device& device) const;

 private:
  Tuning usual_;
  Build build_;
  std::shared_ptr<sampling::RememberedTuning> remembered_;
};

}  // namespace variate
