#pragma once

#include "variate/distributions/distribution.hpp"

namespace variate {

/// The axes of a parameter that broadcast: all but those of its own vector or matrix.
Shape batch_shape(const ParamInfo& info, const Param& param);

/// What the parameters broadcast to, by NumPy's rule. Throws an InputError if they do not.
Shape batch_shape(const Distribution& distribution);

/// The length of the parameters that are vectors or matrices, or 0 if there is none. Throws an
/// InputError unless they agree.
u64 vector_length(const Distribution& distribution);

/// The shape of the output for NumPy's `size`, which leaves out a vector's own axis. Without a
/// size, there is one sample for each set of parameters.
Shape output_shape(const Distribution& distribution, const std::optional<Shape>& size);

}  // namespace variate
