#pragma once

#include "variate/distributions/model/distribution.hpp"

namespace variate {

/// The axes of a parameter that broadcast: all but those of its own vector or matrix.
Shape batch_shape(const ParamInfo& info, const Param& param);

/// The shape that all parameters broadcast to, as in NumPy. Throws an InputError if there is none.
Shape batch_shape(const Distribution& distribution);

/// Internal: the parameters at one row-major index of `shape`, with a number in place of each
/// Array.
Params set_at(const Distribution& distribution, const Shape& shape, u64 place);

/// Internal: `Array::read_bits`, for the array broadcast to `shape`.
void read_broadcast(const Array& array, const Shape& shape, u64 first, std::span<u64> bits);

/// The length of the parameters that are vectors or matrices, or else the length of a vector that
/// a number gives, or 0. Throws an InputError unless they agree.
u64 vector_length(const Distribution& distribution);

/// Internal: how many of the output's last axes lie within one sample.
std::size_t sample_axes(Sample sample);

/// Internal: the length that each row must have, if rows are points and the host can see it.
std::optional<u64> point_width(const Distribution& distribution);

/// The shape of the output for NumPy's `size`, which leaves out the axes of a vector or a matrix.
/// Without a size, there is one sample for each set of parameters.
Shape output_shape(const Distribution& distribution, const std::optional<Shape>& size);

}  // namespace variate
