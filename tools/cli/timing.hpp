#pragma once

#include <functional>
#include <span>
#include <vector>

#include "variate/runtime/core/device.hpp"

namespace variate::cli {

/// Does its work `repeats` times, and returns the seconds that took.
using Trial = std::function<double(int repeats)>;

/// Times `work` by the device's clock.
Trial timed_on(const Device& device, const std::function<void()>& work);

/// The median seconds for one piece of each trial's work, after a warm-up. The trials take turns,
/// so that a change of clock speed or load touches them alike. Each gets about `seconds_each`.
std::vector<double> interleaved_medians(std::span<const Trial> trials, double seconds_each);

}  // namespace variate::cli
