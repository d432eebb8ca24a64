#pragma once

#include <memory>

#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

/// Finds the general plan for a checked distribution in the cache, or else traces its kernels.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const Layout& layout,
                                      const FillOptions& options);

/// The same, but specialised for the device if that is allowed.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      const Device& device, const Layout& layout,
                                      const FillOptions& options);

/// The same, but with the autotuner's result for that device if no tuning is asked for.
std::shared_ptr<const Plan> find_tuned_plan(const Distribution& distribution, DType dtype,
                                            const Device& device, const Layout& layout,
                                            const FillOptions& options);

}  // namespace variate::sampling
