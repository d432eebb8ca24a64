#pragma once

#include "variate/runtime/core/kernel.hpp"

namespace variate::bench {

// The payoff of a call option at the end of each path. Both kernels take the payoffs and a key.

Kernel heston_by_stream();
Kernel heston_by_lines(int line_size);

}  // namespace variate::bench
