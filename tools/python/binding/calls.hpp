#pragma once

#include <nanobind/nanobind.h>

/// The parts of the module `variate._core`. variate/_core.pyi lists its functions.
namespace variate::python {

/// Adds the functions that launch kernels.
void define_calls(nanobind::module_& module);
/// Adds `shortcut`, which wraps a distribution's function.
void define_shortcut(nanobind::module_& module);
/// Adds the functions that describe or check a fill without running it.
void define_queries(nanobind::module_& module);
/// Adds the functions that emit, export and explore a fill.
void define_inspection(nanobind::module_& module);
/// Adds `Words`, and what a Generator needs in order to derive from NumPy's.
void define_bit_generator(nanobind::module_& module);
/// Adds `Law`.
void define_laws(nanobind::module_& module);
/// Adds `add_family`, for distributions that are written in Python.
void define_own_families(nanobind::module_& module);
/// Adds all that a Python kernel is traced and launched with.
void define_kernels(nanobind::module_& module);
/// Adds `ElementFunction`, and what its calls take.
void define_elementwise(nanobind::module_& module);

}  // namespace variate::python
