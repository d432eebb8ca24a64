#include "tools/python/binding/allocation.hpp"

#include "tools/python/binding/arguments.hpp"
#include "tools/python/binding/pytorch.hpp"

namespace variate::python {
namespace {

/// A framework's object for each dtype, which is found on first use and never released.
using DTypeObjects = std::array<nb::handle, all_dtypes.size()>;

nb::object dtypes_member(const char* name) {
  return nb::module_::import_("variate._dtypes").attr(name);
}

nb::handle object_for(DType dtype, DTypeObjects& known, const char* finder) {
  nb::handle& object = known[static_cast<std::size_t>(dtype)];
  if (!object.is_valid()) {
    object = call_python(dtypes_member(finder), nb::str(dtype_text(dtype).c_str())).release();
  }
  return object;
}

}  // namespace

std::optional<NamedDType> to_dtype(nb::handle dtype) {
  static const nb::handle known = nb::dict().release();
  PyObject* code = PyDict_GetItemWithError(known.ptr(), dtype.ptr());
  if (code == nullptr && PyErr_Occurred() != nullptr) {
    PyErr_Clear();
    return std::nullopt;
  }
  if (code == nullptr) {
    const nb::object name =
        dtypes_member("SHORT_NAMES")[call_python(dtypes_member("name_of"), dtype)];
    const bool is_pytorchs = nb::cast<bool>(call_python(dtypes_member("is_torch_dtype"), dtype));
    known[dtype] =
        2 * static_cast<int>(parse_dtype(to_text(name, "dtype"))) + (is_pytorchs ? 1 : 0);
    return to_dtype(dtype);
  }
  const long number = PyLong_AsLong(code);
  return NamedDType{static_cast<DType>(number / 2), number % 2 == 1};
}

nb::object empty_in_numpy(const Shape& shape, DType dtype) {
  static const nb::handle empty = nb::getattr(nb::module_::import_("numpy"), "empty").release();
  static DTypeObjects known;
  return call_python(empty, from_shape(shape), object_for(dtype, known, "for_numpy"));
}

nb::object empty_in_cupy(const Shape& shape, DType dtype, nb::handle device) {
  static const nb::handle empty = arrays_function("empty_in_cupy").release();
  static DTypeObjects known;
  return call_python(empty, from_shape(shape), object_for(dtype, known, "for_numpy"), device);
}

nb::object empty_in_pytorch(const Shape& shape, DType dtype, nb::handle device) {
  static DTypeObjects known;
  return pytorch::empty(from_shape(shape), object_for(dtype, known, "for_pytorch"), device);
}

}  // namespace variate::python
