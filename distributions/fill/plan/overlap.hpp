#pragma once

#include "variate/distributions/fill/plan/options.hpp"
#include "variate/distributions/keys/device_keys.hpp"
#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// Throws an InputError if the output overlaps a parameter, the keys or the status, since values
/// would then depend on the order of the work. Tensors that interleave count as overlapping. A
/// scalar sampler's parameter may be the output itself, though.
void check_apart(const AnyTensor& out, const Distribution& distribution, const DeviceKeys* keys,
                 const FillOptions& options);

}  // namespace variate::sampling
