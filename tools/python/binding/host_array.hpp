#pragma once

#include <span>

#include "variate/distributions/params/array.hpp"

namespace variate::python {

/// A copy of row-major elements, which need not be aligned. They are f32, f64, i64 or u64.
Array array_from_bytes(DType dtype, const Shape& shape, std::span<const std::byte> bytes);
/// The way back.
std::vector<std::byte> bytes_of(const Array& array);

}  // namespace variate::python
