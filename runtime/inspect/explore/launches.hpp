#pragma once

#include <vector>

#include "variate/runtime/inspect/recording.hpp"
#include "variate/runtime/support/json.hpp"

namespace variate::runtime {

/// What `replay` of web/replay.js takes. Throws an InputError if WGSL cannot express a kernel.
Json describe_launches(const std::vector<RecordedLaunch>& launches);

}  // namespace variate::runtime
