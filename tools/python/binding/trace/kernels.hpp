#pragma once

#include <optional>
#include <vector>

#include <nanobind/nanobind.h>

#include "tools/python/binding/index_reports.hpp"

namespace variate::python {

/// A Python kernel as it was traced for one signature.
struct TracedKernel {
  /// It has no checks of indices, and is what is emitted.
  Kernel kernel;
  std::optional<GuardedKernel> guarded;
  /// For each parameter that was declared for an argument, whether the kernel has kept it, and
  /// whether it stores to it.
  std::vector<bool> is_kept;
  std::vector<bool> is_written;
};

void define_launcher(nanobind::module_& module);

}  // namespace variate::python
