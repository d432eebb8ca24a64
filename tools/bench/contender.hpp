#pragma once

#include "tools/cli/statistics.hpp"
#include "tools/cli/timing.hpp"
#include "variate/distributions/fill/fill.hpp"

namespace variate::bench {

/// A fill to time.
struct Work {
  Distribution distribution;
  AnyBuffer out;
  FillOptions options = {};

  const std::string& family() const { return distribution.family().name(); }
  double param(std::string_view name) const;
};

/// One way to make the values.
struct Contender {
  std::string library;
  /// Its setting.
  std::string name;
  cli::Trial trial;
  /// Spoils the output, does the timed work once more, and measures what that wrote. A plain fill
  /// has none.
  std::function<cli::Moments()> output = {};
};

using Contenders = std::vector<Contender>;

/// `launch` launches on the device of `out`, or runs on the host for the CPU, and fills `out`.
Contender contender_on(const AnyBuffer& out, std::string library, std::string name,
                       const std::function<void()>& launch);

// Each gives all the settings in which a peer can do the work, which may be none.
Contenders curand_peers(const Work& work);
Contenders mkl_peers(const Work& work);
Contenders std_peers(const Work& work);

}  // namespace variate::bench
