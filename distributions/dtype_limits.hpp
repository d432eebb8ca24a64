#pragma once

#include "variate/distributions/array.hpp"

namespace variate {

// What each dtype can hold.

/// The least positive value that samplers give in a float dtype.
Number least_positive(DType dtype);
/// The least usual magnitude that leaves samplers enough distinct values below it.
Number least_typical(DType dtype);
/// The greatest finite value of any dtype.
Number greatest(DType dtype);
/// The least value of a float dtype that is not below x.
Number ceiling_in(DType dtype, Number x);

/// Whether the dtype holds this whole number, and all that are nearer to 0.
bool holds_whole_number(DType dtype, Number x);

}  // namespace variate
