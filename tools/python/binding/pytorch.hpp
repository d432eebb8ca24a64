#pragma once

#include <nanobind/nanobind.h>

/// What DLPack does not say of a PyTorch tensor. It is asked through Python's own interface, so
/// PyTorch is neither linked nor imported.
namespace variate::python::pytorch {

bool is_tensor(nanobind::handle object);

/// Throws an InputError unless the tensor's memory is all there is to it.
void check_plain(nanobind::handle tensor, const char* name);

/// After a write, so that autograd refuses a backward pass that needs the old values.
void count_version(nanobind::handle tensor);

}  // namespace variate::python::pytorch
