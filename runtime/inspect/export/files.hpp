#pragma once

#include "variate/runtime/inspect/export.hpp"
#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::runtime {

/// What `export_kernel` does, for a kernel whose launch may be known too.
std::vector<ExportedFile> export_files(const Exported& exported, Target target,
                                       std::string_view architecture);

}  // namespace variate::runtime
