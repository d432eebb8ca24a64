#pragma once

#include <vector>

#include "variate/runtime/json.hpp"
#include "variate/runtime/recording.hpp"

namespace variate::runtime {

/// What `replay` of web/replay.js takes. Throws an InputError if WGSL cannot express a kernel.
Json describe_launches(const std::vector<RecordedLaunch>& launches);

}  // namespace variate::runtime
