#pragma once

#include <nanobind/nanobind.h>

#include "variate/runtime/interop/dlpack.hpp"

/// What DLPack does not say of a PyTorch tensor. It is asked through Python's own interface, so
/// PyTorch is neither linked nor imported.
namespace variate::python::pytorch {

bool is_tensor(nanobind::handle object);
bool is_device(nanobind::handle object);

/// Whether it is a tensor of no subclass that has values, and that autograd cannot be following.
bool is_plain_constant(nanobind::handle object);

/// Whether no tracer, mode or transform is active.
bool is_eager();

/// `torch.empty`. The device may be null.
nanobind::object empty(nanobind::handle shape, nanobind::handle dtype, nanobind::handle device);

/// Whether it is a meta or fake tensor, which a fill leaves alone. Always false during tracing.
bool has_no_values(nanobind::handle object);

/// Raises inside `torch.func.vmap`, unless it asks for the same values in each row.
void check_vmap();

/// Throws an InputError if writing or reading the tensor's memory would bypass PyTorch: during
/// tracing, or for a subclass, a tensor that autograd follows, or a lazily negated view.
/// Tracing need be looked for only at a call's first tensor.
void check_plain(nanobind::handle tensor, const char* name, bool is_first = true);

/// Throws an InputError unless its storage holds that many bytes from the view's first element on.
/// PyTorch lends a view at its offset from the storage's address, even if that is null.
void check_storage(nanobind::handle tensor, const DLTensor& view, u64 size_bytes);

/// Call it after a write, so that autograd refuses a backward pass that needs the old values.
void count_version(nanobind::handle tensor);

}  // namespace variate::python::pytorch
