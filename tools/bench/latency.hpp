#pragma once

#include "tools/bench/contender.hpp"

namespace variate::bench {

// Each returns seconds by the host's clock.

/// One warm call of `fill` on a few values.
double time_small_call(const Device& device);
/// The CUDA driver's own launch of an empty kernel. It is 0 on any other device.
double time_bare_launch(const Device& device);

/// Until the work's kernel is traced, compiled or found in the cache, and loaded.
double time_until_ready(const Work& work);
/// The same for a kernel that holds that many lines of the work's draws.
double time_until_ready(const Work& work, int copies);

}  // namespace variate::bench
