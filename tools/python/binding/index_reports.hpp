#pragma once

#include <memory>
#include <vector>

#include "variate/ir/passes/bounds_checks.hpp"
#include "variate/runtime/core/device.hpp"

/// How an index that is out of range becomes an IndexError. None of this needs the GIL.
namespace variate::python {

/// A kernel that skips such an access, and notes it in its last argument.
class GuardedKernel {
 public:
  explicit GuardedKernel(const ir::Program& program);

  /// It raises at once if the device is the CPU, or if it `waits`. Otherwise a later call does.
  void launch(const Device& device, Extent invocations, std::vector<runtime::Argument>& arguments,
              bool waits) const;

 private:
  std::shared_ptr<const ir::CheckedProgram> checked_;
  Kernel kernel_;
};

/// Raises for what the kernels on any GPU have noted so far. `device` is the one in use.
void raise_index_errors(const Device& device);

}  // namespace variate::python
