#pragma once

#include "variate/runtime/inspect/export/files.hpp"

namespace variate::runtime {

/// An object file, and a header for C and C++.
TargetFiles for_c(const Exported& exported, std::string_view architecture);

}  // namespace variate::runtime
