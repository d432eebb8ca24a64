#pragma once

#include <string_view>

#include <nanobind/nanobind.h>

#include "variate/ir/core/any_value.hpp"

/// The IR's front end, as `variate._lang` sees it. An AnyValue is `_core.Handle` there, and a
/// RandomStream is `_core.Stream`, so `nb::cast` converts both. All of it needs the GIL.
namespace variate::python {

/// The innermost line of Python that is running outside this package and NumPy.
SourceLine python_line();

/// From a name such as "float32" or "f32".
DType to_dtype(std::string_view name);

void define_values(nanobind::module_& module);
void define_control(nanobind::module_& module);
void define_memory(nanobind::module_& module);
void define_draws(nanobind::module_& module);

}  // namespace variate::python
