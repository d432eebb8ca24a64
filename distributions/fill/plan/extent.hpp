#pragma once

#include "variate/distributions/fill/plan/layout.hpp"

namespace variate::sampling {

/// Throws an InputError unless the engine can give the layout's elements without repeating words.
/// Each element takes `element_bits` of its sequence.
void check_engine_limits(const Layout& layout, int element_bits, const FillOptions& options);

}  // namespace variate::sampling
