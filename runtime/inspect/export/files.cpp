#include "variate/runtime/inspect/export/files.hpp"

#include <utility>

#include "variate/ir/support/float_mode.hpp"
#include "variate/runtime/compile/targets.hpp"
#include "variate/runtime/inspect/export/for_c.hpp"
#include "variate/runtime/inspect/export/for_web.hpp"

namespace variate {

std::vector<ExportedFile> runtime::export_files(const Exported& exported, Target target,
                                                std::string_view architecture) {
  const ir::DefaultFloatMode float_mode;
  const TargetEntry& entry = entry_of(target);
  const std::string stem = exported.stem();
  Package package = entry.toolchain.package({exported.program(), entry.stage, architecture}, stem);
  // Callers in C and JavaScript also get a launcher in their own language.
  if (package.target == "cpu") {
    package.files.push_back({".h", c_header(exported, package)});
  } else if (package.target == "wgsl") {
    package.files.push_back({".mjs", javascript_module(exported)});
  } else {
    package.target = entry.name;
  }
  package.files.push_back({".json", manifest_text(exported, package) + "\n"});

  std::vector<ExportedFile> files;
  files.reserve(package.files.size());
  for (Package::File& file : package.files) {
    files.push_back({stem + file.extension, std::move(file.bytes)});
  }
  return files;
}

std::vector<ExportedFile> export_kernel(const Kernel& kernel, Target target,
                                        std::string_view architecture) {
  return runtime::export_files({kernel}, target, architecture);
}

}  // namespace variate
