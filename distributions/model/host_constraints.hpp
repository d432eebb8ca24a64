#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate::sampling {

/// Evaluates a scalar distribution's constraints for each set of its numbers and Arrays, which
/// broadcast to `shape`. Throws an InputError for the first set that breaks one.
void check_constraints(const Distribution& distribution, const Shape& shape, DType dtype);

}  // namespace variate::sampling
