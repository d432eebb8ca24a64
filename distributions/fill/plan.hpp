#pragma once

#include "variate/distributions/fill.hpp"
#include "variate/distributions/fill/line_sampler.hpp"

namespace variate::sampling {

/// The skeleton's own, and each parameter in every form.
inline constexpr std::size_t max_fill_arguments = 4 + 5 * max_params;

/// A fill kernel, and what it takes to launch it.
struct Plan {
  Kernel kernel;
  Tuning tuning;
  std::vector<ParamUse> uses;
};

/// Checks the distribution, and traces its kernel unless a recent call did.
std::shared_ptr<const Plan> find_plan(const Distribution& distribution, DType dtype,
                                      DeviceKind device, const FillOptions& options);

}  // namespace variate::sampling
