#pragma once

#include "variate/distributions/fill/walks/kernel_row.hpp"

// The walks of distributions whose parameters are vectors.

namespace variate::sampling {

Tuning complete_vectors(Tuning asked, const Signature& signature, const Distribution& distribution,
                        DeviceKind device);

/// The plan for the signature's Division. Only the general one has a label.
Plan plan_vectors(const VectorFill& fill, const std::string& label);

/// For Division::terms.
Plan plan_terms(const VectorFill& fill);
/// For Division::stages.
Plan plan_stages(const VectorFill& fill);
/// For Division::product.
Plan plan_product(const VectorFill& fill);

}  // namespace variate::sampling
