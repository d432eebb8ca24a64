#pragma once

#include <string_view>

#include "variate/runtime/shared_library.hpp"

namespace variate::runtime::hip {

/// Loads a library of ROCm 6 or 7, such as "hiprtc": from the path in the environment's `variable`
/// if that is set, and otherwise the process's own copy, or one from ROCM_PATH, the loader's path
/// or /opt/rocm.
SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure);

}  // namespace variate::runtime::hip
