#pragma once

#include <memory>

#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

/// Traces the kernels for a distribution that has been checked, unless a recent call did.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const Layout& layout,
                                      const FillOptions& options);

/// The same, but where no tuning is asked for it takes the autotuner's for that device.
std::shared_ptr<const Plan> find_tuned_plan(const Distribution& distribution, DType dtype,
                                            const Device& device, const Layout& layout,
                                            const FillOptions& options);

}  // namespace variate::sampling
