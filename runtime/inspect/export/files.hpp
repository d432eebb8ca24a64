#pragma once

#include "variate/runtime/inspect/export.hpp"
#include "variate/runtime/inspect/export/manifest.hpp"

namespace variate::runtime {

/// One target's files, named as yet by their endings alone, and what the JSON file is to say.
struct TargetFiles {
  std::vector<ExportedFile> files;
  TargetLayout layout;
};

std::vector<ExportedFile> export_files(const Exported& exported, Target target,
                                       std::string_view architecture);

}  // namespace variate::runtime
