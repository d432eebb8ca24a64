#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "variate/distributions/fill/plan/tuning.hpp"
#include "variate/runtime/core/device.hpp"

namespace variate::cli {

/// Ways to fill `out` with ones by 16-byte stores, with no random word made. The fastest of them
/// shows how fast the device can write.
std::vector<std::function<void()>> plain_fills(const AnyBuffer& out);

/// Does its work `repeats` times, and returns the seconds that took.
using Trial = std::function<double(int repeats)>;

/// Times `work` by the device's clock.
Trial timed_on(const Device& device, const std::function<void()>& work);

/// The median seconds for one piece of each trial's work, after a warm-up. The trials take turns,
/// so that a change of clock speed or load touches them alike. Each gets about `seconds_each`.
std::vector<double> interleaved_medians(std::span<const Trial> trials, double seconds_each);

/// The command-line options that ask for this tuning.
std::string tuning_text(const Tuning& tuning);

}  // namespace variate::cli
