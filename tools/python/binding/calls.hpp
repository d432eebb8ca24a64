#pragma once

#include <nanobind/nanobind.h>

/// What `variate._core` offers, in parts. variate/_core.pyi describes it.
namespace variate::python {

/// What runs on a device.
void define_calls(nanobind::module_& module);
/// What a front end asks before that.
void define_queries(nanobind::module_& module);

}  // namespace variate::python
