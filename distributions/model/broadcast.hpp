#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate {

/// The axes of a parameter that broadcast: all but those of its own vector or matrix.
Shape batch_shape(const ParamInfo& info, const Param& param);

/// What the parameters broadcast to, by NumPy's rule. Throws an InputError if they do not.
Shape batch_shape(const Distribution& distribution);

/// Internal: calls `visit` with each set of numbers that a sampler of scalars gets from its Arrays,
/// and its row-major place in their `shape`, for as long as that returns true.
void for_each_set(const Distribution& distribution, const Shape& shape,
                  const std::function<bool(const Params& numbers, u64 place)>& visit);

/// The length of the parameters that are vectors or matrices, or 0 if there is none. Throws an
/// InputError unless they agree.
u64 vector_length(const Distribution& distribution);

/// The shape of the output for NumPy's `size`, which leaves out a vector's own axis. Without a
/// size, there is one sample for each set of parameters.
Shape output_shape(const Distribution& distribution, const std::optional<Shape>& size);

}  // namespace variate
