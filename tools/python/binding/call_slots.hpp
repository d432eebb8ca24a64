#pragma once

// Internal. For types that Python calls through a slot of our own.

#include <exception>

#include <nanobind/nanobind.h>

namespace variate::python {

/// Sets Python's error as nanobind would, by throwing inside a function of its own.
inline PyObject* raise_in_python(std::exception_ptr thrown) {
  const nanobind::object thrower = nanobind::cpp_function([&] { std::rethrow_exception(thrown); });
  return PyObject_CallNoArgs(thrower.ptr());
}

/// A tracer that looks the name up finds `method`, which it can read, while Python goes on using
/// the type's slot. Setting the attribute in the usual way would replace the slot too.
inline void show_method(nanobind::handle type, const char* name, nanobind::handle method) {
  auto* object = reinterpret_cast<PyTypeObject*>(type.ptr());
  nanobind::borrow(object->tp_dict)[name] = method;
  PyType_Modified(object);
}

}  // namespace variate::python
