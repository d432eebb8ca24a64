#pragma once

#include <span>

#include "variate/distributions/params/array.hpp"

namespace variate::c {

/// Copies row-major elements, which need not be aligned. The Python binding uses this too.
Array array_from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> bytes);

}  // namespace variate::c
