#pragma once

#include "variate/distributions/fill.hpp"

namespace variate::sampling {

/// Throws an InputError unless the engine can give `size` elements from `options.first` on under
/// this key without repeating words. Each element takes `element_bits` of its sequence.
void check_engine_limits(Key key, u64 size, int element_bits, const FillOptions& options);

}  // namespace variate::sampling
