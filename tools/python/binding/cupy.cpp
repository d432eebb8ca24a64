#include "tools/python/binding/cupy.hpp"

#include <string_view>

namespace variate::python::cupy {
namespace {

namespace nb = nanobind;

/// Null until the program has imported CuPy.
nb::handle loaded_cupy() {
  static const nb::handle name = PyUnicode_InternFromString("cupy");
  return PyDict_GetItem(PyImport_GetModuleDict(), name.ptr());
}

}  // namespace

bool is_array(nb::handle object) {
  static const nb::handle name = PyUnicode_InternFromString("ndarray");
  const nb::handle cupy = loaded_cupy();
  return cupy.is_valid() && object.type().is(nb::getattr(cupy, name, nb::none()));
}

bool is_device(nb::handle object) {
  return std::string_view(Py_TYPE(object.ptr())->tp_name) == "cupy.cuda.device.Device";
}

}  // namespace variate::python::cupy
