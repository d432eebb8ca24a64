#pragma once

#include "variate/distributions/engines/sobol.hpp"
#include "variate/distributions/fill/layout.hpp"

namespace variate::sampling {

/// Throws an InputError unless the engine can give `size` elements from `options.first` on under
/// this key without repeating words. Each element takes `element_bits` of its sequence.
/// `key` is null for keys on a device.
void check_engine_limits(const Key* key, const Layout& layout, int element_bits,
                         const FillOptions& options);

/// Those of a quasi-random fill. Throws an InputError unless they suit its engine and dimensions.
SobolDirections directions_for(const FillOptions& options, u64 dimensions);

}  // namespace variate::sampling
