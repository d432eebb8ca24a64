#pragma once

#include "variate/distributions/params/param.hpp"

namespace variate {

/// Throws an InputError that names the entry, unless all are finite and 0 or more, and one is above
/// 0.
void check_weights(const Array& weights);

/// What a DiscreteTable reads, in linear time.
std::vector<u64> weight_table(const Array& weights, DiscreteMethod method);

}  // namespace variate
