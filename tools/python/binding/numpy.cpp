#include "tools/python/binding/numpy.hpp"

#include <string_view>

namespace variate::python::numpy {
namespace {

namespace nb = nanobind;

/// From the format of Python's `struct`. One with a prefix is not in the machine's own form.
std::optional<DType> dtype_of(const Py_buffer& buffer) {
  const std::string_view format = buffer.format;
  for (const DType dtype : all_dtypes) {
    const std::string_view codes = dtype == DType::boolean ? "?"
                                   : is_signed(dtype)      ? "bhilq"
                                   : is_unsigned(dtype)    ? "BHILQ"
                                   : dtype == DType::bf16  ? ""
                                                           : "efd";
    if (size_of(dtype) == buffer.itemsize && format.size() == 1 &&
        codes.find(format[0]) != std::string_view::npos) {
      return dtype;
    }
  }
  return std::nullopt;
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
