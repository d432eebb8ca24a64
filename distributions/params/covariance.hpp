#pragma once

#include "variate/distributions/params/array.hpp"

namespace variate {

/// For each n x n matrix in the last two axes, n rows of n + 1 numbers: a row of a matrix F whose
/// F F^T is the correlation matrix, and then the standard deviation.
///
/// Throws an InputError that says why, unless each matrix is symmetric and positive semidefinite to
/// within the rounding of its dtype.
Array covariance_factor(const Array& covariance);

}  // namespace variate
