#pragma once

#include <functional>
#include <optional>
#include <string>

namespace variate::runtime::hip {

/// Runs `work` in a forked child. If the child dies, this returns the first line that it printed.
std::optional<std::string> crash_message_of(const std::function<void()>& work);

}  // namespace variate::runtime::hip
