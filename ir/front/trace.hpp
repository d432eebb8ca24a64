#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "variate/ir/core/options.hpp"
#include "variate/ir/support/error.hpp"

namespace variate {

/// A kernel's name and options.
struct KernelHeader {
  /// Any text. It names the kernel in source, logs and errors.
  std::string name;
  /// Names for the first parameters. The rest get default names.
  std::vector<std::string> parameters = {};
  Extent workgroup_size = 256;
  Math math = Math::exact;
  /// Lines for the comment at the head of generated source.
  std::vector<std::string> notes = {};
  SourceLine where = SourceLine::here();
  /// A draw with an invalid run-time parameter yields a marker value. The device then reports an
  /// error too, unless the marker is NaN or this is set.
  bool allows_markers = false;
  /// Whether a launch may compile a faster variant for the alignment and the strides of its
  /// arguments. The results are the same.
  bool specializes = true;
  /// Internal: how many workgroups a multiprocessor should have the registers for.
  int resident_workgroups = 1;
};

namespace ir {

struct Program;

/// Internal: runs `body`, which declares its own parameters, and returns the kernel that it
/// recorded.
std::shared_ptr<const Program> trace(const KernelHeader& header, const std::function<void()>& body);

}  // namespace ir
}  // namespace variate
