#pragma once

#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::runtime {

/// A header for C and C++ that calls the package's object file.
std::string c_header(const Exported& exported, const Package& package);

}  // namespace variate::runtime
