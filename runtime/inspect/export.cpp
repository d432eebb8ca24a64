#include "variate/runtime/inspect/export.hpp"

#include "variate/runtime/inspect/export/files.hpp"

namespace variate {

std::vector<ExportedFile> export_kernel(const Kernel& kernel, Target target,
                                        std::string_view architecture) {
  return runtime::export_files({kernel}, target, architecture);
}

}  // namespace variate
