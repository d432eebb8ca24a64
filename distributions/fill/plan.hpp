#pragma once

#include "variate/distributions/fill.hpp"
#include "variate/distributions/fill/line_sampler.hpp"

namespace variate::sampling {

/// A fill kernel, and what it takes to launch it.
struct Plan {
  Kernel kernel;
  Tuning tuning;
  std::vector<ParamUse> uses;
  /// How much of the engine's sequence an element takes.
  int element_bits;
};

/// Checks the distribution, and traces its kernel unless a recent call did.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const FillOptions& options);

}  // namespace variate::sampling
