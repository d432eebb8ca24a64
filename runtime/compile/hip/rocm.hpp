#pragma once

#include <string_view>

#include "variate/runtime/support/library_search.hpp"
#include "variate/runtime/support/shared_library.hpp"

namespace variate::runtime::hip {

/// The folders to search: ROCM_PATH's, the loader's path, /opt/rocm's, and then the environment's.
Folders rocm_folders();

/// Loads a library of ROCm 6 or 7, such as "hiprtc": from the path in the environment's `variable`
/// if that is set, and otherwise the process's own copy, or one from those folders.
SharedLibrary load_from_rocm(std::string title, std::string_view stem, const char* variable,
                             std::string cure);

}  // namespace variate::runtime::hip
