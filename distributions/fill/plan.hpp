#pragma once

#include "variate/distributions/fill/param_use.hpp"
#include "variate/distributions/fill/signature.hpp"

namespace variate::sampling {

/// A fill kernel, and what it takes to launch it.
struct Plan {
  Kernel kernel;
  Signature signature;
  Tuning tuning;
  std::vector<ParamUse> uses;
  /// How much of the engine's sequence an element takes, or an entry of a vector.
  int element_bits;
};

/// Traces the kernel for a distribution that has been checked, unless a recent call did.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const Layout& layout,
                                      const FillOptions& options);

}  // namespace variate::sampling
