#pragma once

#include "variate/distributions/fill/fill.hpp"
#include "variate/distributions/fill/tuning/tuning_search.hpp"

namespace variate {

namespace sampling {
class RememberedTuning;
}

/// Searches for the fastest tuning by timing fills of `out`, which it overwrites. The result is
/// kept in the cache for that kind of device, and serves later fills of that distribution, dtype,
/// engine, math and kind of layout that ask for no tuning. It may overrun `seconds` by one compile
/// and a last comparison.
TuneResult tune(const AnyTensor& out, const Distribution& distribution,
                const FillOptions& options = {}, double seconds = 10);

/// A kernel of your own that is specialised on a Tuning.
class Tunable {
 public:
  /// Builds the kernel for a tuning. It may throw an InputError to skip one.
  using Build = std::function<Kernel(const Tuning&)>;
  /// Launches the kernel once, on typical work.
  using Launch = std::function<void(const Kernel&, const Tuning&)>;

  /// A field of `usual` that is 0 is not tuned.
  Tunable(Tuning usual, Build build);

  /// Searches for the fastest tuning on that device, and keeps it in the cache.
  TuneResult tune(const Device& device, const Launch& launch, double seconds = 10) const;
  /// The best tuning found for such a device, or else the usual one. The results of other processes
  /// are read only once for each device.
  Tuning tuning(const Device& device) const;

 private:
  Tuning usual_;
  Build build_;
  std::shared_ptr<sampling::RememberedTuning> remembered_;
};

}  // namespace variate
