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

/// Calls go to `slot`, but a tracer that looks up `__call__` finds `method`, which it can read.
/// Setting the attribute in the usual way would replace the slot too.
inline void show_call_as(nanobind::handle type, ternaryfunc slot, nanobind::handle method) {
  auto* object = reinterpret_cast<PyTypeObject*>(type.ptr());
  nanobind::borrow(object->tp_dict)["__call__"] = method;
  object->tp_call = slot;
  PyType_Modified(object);
}

}  // namespace variate::python
