#pragma once

#include <nanobind/nanobind.h>

/// Tells CuPy's objects, without importing it. Subclasses do not count.
namespace variate::python::cupy {

bool is_array(nanobind::handle object);
bool is_device(nanobind::handle object);

}  // namespace variate::python::cupy
