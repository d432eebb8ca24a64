#pragma once

#include "variate/distributions/fill/plan/plan.hpp"

namespace variate::sampling {

// The walk of a distribution whose parameters are vectors. A team makes each sample: one
// invocation, or for long vectors a workgroup.

Tuning complete_vectors(Tuning asked, const Signature& signature, Sample sample, DeviceKind device);

Plan plan_vectors(const Distribution& distribution, DType dtype, const Engine& engine,
                  const Signature& signature, const Tuning& tuning, const KernelHeader& header,
                  const std::string& label);

}  // namespace variate::sampling
