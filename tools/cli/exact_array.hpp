#pragma once

#include <span>

#include "variate/distributions/params/array.hpp"

namespace variate::cli {

/// Whole numbers as 64-bit integers, and any others as the nearest doubles. Throws an InputError
/// for whole numbers that no one dtype holds exactly.
Array exact_array(std::span<const Number> numbers, const Shape& shape);

}  // namespace variate::cli
