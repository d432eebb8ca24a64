#pragma once

#include <string>
#include <vector>

#include "variate/runtime/compile/emit.hpp"
#include "variate/runtime/core/kernel.hpp"

namespace variate {

/// One file of an export, which the caller writes to disk.
struct ExportedFile {
  /// It holds only letters, digits, underscores and dots, whatever the kernel's name is.
  std::string name;
  std::string bytes;
};

/// All that a program needs to run a kernel without Variate: its source or binary, and a JSON file
/// of its bindings, argument layout and launch rule. WGSL comes with a JavaScript module, and the
/// CPU's targets with an object file and a C header. CUDA and HIP come with a binary too if an
/// architecture is named.
std::vector<ExportedFile> export_kernel(const Kernel& kernel, Target target,
                                        std::string_view architecture = {});

}  // namespace variate
