#include "tools/python/binding/numpy.hpp"

#include <bit>
#include <cstring>
#include <string>
#include <string_view>

namespace variate::python::numpy {
namespace {

namespace nb = nanobind;

/// From the format of Python's `struct`. One with a prefix is not in the machine's own form.
std::optional<DType> dtype_of(const Py_buffer& buffer) {
  const char code = buffer.format[0];
  const auto is_among = [&](std::string_view codes) {
    return std::ranges::count(codes, code) > 0 && buffer.format[1] == '\0';
  };
  const auto by_size = [&](std::array<DType, 4> dtypes) {
    return dtypes[std::countr_zero(static_cast<u32>(buffer.itemsize))];
  };
  if (is_among("?efd")) {
    return by_size({DType::boolean, DType::f16, DType::f32, DType::f64});
  }
  if (is_among("bhilq")) {
    return by_size({DType::i8, DType::i16, DType::i32, DType::i64});
  }
  return is_among("BHILQ") ? std::optional(by_size({DType::u8, DType::u16, DType::u32, DType::u64}))
                           : std::nullopt;
}

std::optional<View> view_of(const Py_buffer& buffer) {
  const std::optional<DType> dtype = dtype_of(buffer);
  if (!dtype || buffer.ndim > static_cast<int>(max_rank)) {
    return std::nullopt;
  }
  View view{buffer.buf, *dtype, {}, {}, buffer.readonly == 0};
  for (int axis = 0; axis < buffer.ndim; ++axis) {
    if (buffer.strides[axis] % buffer.itemsize != 0) {
      return std::nullopt;
    }
    view.shape.push_back(buffer.shape[axis]);
    view.strides.push_back(buffer.strides[axis] / buffer.itemsize);
  }
  return view;
}

}  // namespace

bool is_array(nb::handle object) {
  static const nb::handle type = nb::getattr(nb::module_::import_("numpy"), "ndarray").release();
  return object.type().is(type);
}

nb::object integer_scalar(DType dtype, u64 bits) {
  static const std::array types = [] {
    const nb::module_ numpy = nb::module_::import_("numpy");
    std::array<nb::handle, 8> found;
    for (std::size_t k = 0; k < found.size(); ++k) {
      const std::string name = (k < 4 ? "int" : "uint") + std::to_string(8 << k % 4);
      found[k] = nb::getattr(numpy, name.c_str()).release();
    }
    return found;
  }();
  const auto size = static_cast<u32>(size_of(dtype));
  auto* type = reinterpret_cast<PyTypeObject*>(
      types[(is_signed(dtype) ? 0 : 4) + std::countr_zero(size)].ptr());
  // As numpy/arrayscalars.h has it, the value follows the header. Calling the type is much slower.
  nb::object scalar = nb::steal(type->tp_alloc(type, 0));
  if (!scalar.is_valid()) {
    throw nb::python_error();
  }
  std::memcpy(static_cast<void*>(scalar.ptr() + 1), &bits, size);
  return scalar;
}

std::optional<View> view_of(nb::handle object) {
  Py_buffer buffer;
  if (!is_array(object)) {
    return std::nullopt;
  }
  if (PyObject_GetBuffer(object.ptr(), &buffer, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  std::optional<View> view = view_of(buffer);
  PyBuffer_Release(&buffer);
  return view;
}

}  // namespace variate::python::numpy
