#pragma once

#include <optional>

#include <nanobind/nanobind.h>

#include "variate/ir/core/shape.hpp"

/// NumPy's arrays, which the buffer protocol lends far sooner than DLPack does.
namespace variate::python::numpy {

/// False for a subclass.
bool is_array(nanobind::handle object);

/// A scalar such as `numpy.int64`, from the low bits.
nanobind::object integer_scalar(DType dtype, u64 bits);

/// It is valid while the array lives and is not resized.
struct View {
  void* data;
  DType dtype;
  Shape shape;
  Strides strides;
  bool is_writable;
};

/// Empty unless it is such an array, of aligned numbers that the buffer protocol can describe.
std::optional<View> view_of(nanobind::handle object);

}  // namespace variate::python::numpy
