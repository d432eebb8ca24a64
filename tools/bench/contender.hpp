#pragma once

#include "tools/cli/commands/timing.hpp"
#include "tools/cli/output/statistics.hpp"
#include "variate/distributions/fill/fill.hpp"

namespace variate::bench {

/// A fill to time.
struct Work {
  Distribution distribution;
  AnyBuffer out;
  FillOptions options = {};
  /// Whether each library may use its fastest engine and method.
  bool takes_any_engine = false;

  const std::string& family() const { return distribution.family().name(); }
  double param(std::string_view name) const;
};

/// One way to make the values.
struct Contender {
  std::string library;
  /// The method or tuning that the library uses.
  std::string name;
  cli::Trial trial;
  /// Overwrites the output, does the timed work once more, and measures what that wrote. It is
  /// empty for a plain fill.
  std::function<cli::Moments()> output = {};
};

using Contenders = std::vector<Contender>;

/// `launch` must fill `out`, either by a launch on its device or, on the CPU, directly.
Contender contender_on(const AnyBuffer& out, std::string library, std::string name,
                       const std::function<void()>& launch);

// Each gives all the settings in which a peer can do the work, which may be none.
Contenders curand_peers(const Work& work);
Contenders mkl_peers(const Work& work);
Contenders std_peers(const Work& work);

}  // namespace variate::bench
