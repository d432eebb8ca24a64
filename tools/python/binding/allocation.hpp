#pragma once

#include <optional>

#include <nanobind/nanobind.h>

#include "variate/ir/core/shape.hpp"

/// New arrays of the frameworks. Their objects for a dtype are looked up only once.
namespace variate::python {

struct NamedDType {
  DType dtype;
  bool is_pytorchs;
};

/// Empty for a dtype that cannot be hashed. Raises for one that Variate lacks.
std::optional<NamedDType> to_dtype(nanobind::handle dtype);

nanobind::object empty_in_numpy(const Shape& shape, DType dtype);
/// The device may be null, for PyTorch's default.
nanobind::object empty_in_pytorch(const Shape& shape, DType dtype, nanobind::handle device);
nanobind::object empty_in_cupy(const Shape& shape, DType dtype, nanobind::handle device);

}  // namespace variate::python
