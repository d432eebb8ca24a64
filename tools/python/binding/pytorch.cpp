#include "tools/python/binding/pytorch.hpp"

#include <fmt/core.h>

#include "tools/python/binding/gil.hpp"
#include "variate/ir/core/shape.hpp"
#include "variate/ir/support/error.hpp"

namespace variate::python::pytorch {
namespace {

namespace nb = nanobind;

/// The objects of PyTorch that each call needs. They are never released, since the interpreter may
/// be gone before static objects are destroyed.
struct Torch {
  nb::handle tensor_type;
  nb::handle device_type;
  nb::handle empty;
  nb::handle plain_dispatch;
  nb::handle is_grad_enabled;
  nb::handle increment_version;
  nb::handle is_jit_tracing;
  nb::handle count_dispatch_modes;
  nb::handle count_function_modes;
  nb::handle are_transforms_active;
  nb::handle forward_ad;
  nb::handle is_making_fx_graph;
  nb::handle has_tangent;
  nb::handle has_no_values;
  nb::handle check_vmap;
  nb::handle dual_level = PyUnicode_InternFromString("_current_level");
  nb::handle storage_offset = PyUnicode_InternFromString("storage_offset");
  nb::handle untyped_storage = PyUnicode_InternFromString("untyped_storage");
  nb::handle nbytes = PyUnicode_InternFromString("nbytes");
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle is_meta = PyUnicode_InternFromString("is_meta");
  nb::handle is_neg = PyUnicode_InternFromString("is_neg");
};

nb::handle keep(nb::object object) {
  return object.release();
}

/// Null until the program has imported PyTorch.
const Torch* loaded_torch() {
  static const Torch* known = nullptr;
  if (known != nullptr) {
    return known;
  }
  static const nb::handle name = PyUnicode_InternFromString("torch");
  const nb::handle torch = PyDict_GetItem(PyImport_GetModuleDict(), name.ptr());
  if (torch.is_valid() && nb::hasattr(torch, "Tensor")) {
    const nb::object core = torch.attr("_C");
    const nb::object ours = nb::module_::import_("variate._pytorch");
    known = new Torch{.tensor_type = keep(torch.attr("Tensor")),
                      .device_type = keep(torch.attr("device")),
                      .empty = keep(torch.attr("empty")),
                      .plain_dispatch = keep(torch.attr("Tensor").attr("__torch_dispatch__")),
                      .is_grad_enabled = keep(torch.attr("is_grad_enabled")),
                      .increment_version = keep(core.attr("_increment_version")),
                      .is_jit_tracing = keep(core.attr("_is_tracing")),
                      .count_dispatch_modes = keep(core.attr("_len_torch_dispatch_stack")),
                      .count_function_modes = keep(core.attr("_len_torch_function_stack")),
                      .are_transforms_active = keep(core.attr("_are_functorch_transforms_active")),
                      .forward_ad = keep(nb::module_::import_("torch.autograd.forward_ad")),
                      .is_making_fx_graph = keep(ours.attr("is_making_fx_graph")),
                      .has_tangent = keep(ours.attr("has_tangent")),
                      .has_no_values = keep(ours.attr("has_no_values")),
                      .check_vmap = keep(ours.attr("check_vmap"))};
  }
  return known;
}

bool is_true(nb::handle object) {
  return object.ptr() == Py_True;
}

/// Whether a tracer records PyTorch's operators. It is off while an operator itself runs.
bool is_tracing(const Torch& torch) {
  if (is_true(torch.is_jit_tracing())) {
    return true;
  }
  // With `pre_dispatch`, make_fx shows only among the function modes.
  const bool has_modes = nb::cast<int>(torch.count_dispatch_modes()) > 0 ||
                         nb::cast<int>(torch.count_function_modes()) > 0;
  return has_modes && is_true(call_python(torch.is_making_fx_graph));
}

bool has_own_dispatch(const Torch& torch, nb::handle tensor) {
  return !tensor.type().is(torch.tensor_type) &&
         !nb::getattr(tensor.type(), "__torch_dispatch__").is(torch.plain_dispatch);
}

bool is_dual(const Torch& torch, nb::handle tensor) {
  return nb::cast<int>(nb::getattr(torch.forward_ad, torch.dual_level)) >= 0 &&
         is_true(call_python(torch.has_tangent, tensor));
}

}  // namespace

bool is_tensor(nb::handle object) {
  const Torch* torch = loaded_torch();
  return torch != nullptr && PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(
                                                                  torch->tensor_type.ptr()));
}

bool is_device(nb::handle object) {
  const Torch* torch = loaded_torch();
  return torch != nullptr && object.type().is(torch->device_type);
}

bool is_plain_constant(nb::handle object) {
  const Torch* torch = loaded_torch();
  return torch != nullptr && object.type().is(torch->tensor_type) &&
         !is_true(nb::getattr(object, torch->requires_grad)) &&
         !is_true(nb::getattr(object, torch->is_meta)) &&
         nb::cast<int>(nb::getattr(torch->forward_ad, torch->dual_level)) < 0;
}

bool is_eager() {
  const Torch* torch = loaded_torch();
  return torch == nullptr ||
         (!is_true(torch->are_transforms_active()) && !is_true(torch->is_jit_tracing()) &&
          nb::cast<int>(torch->count_dispatch_modes()) == 0 &&
          nb::cast<int>(torch->count_function_modes()) == 0);
}

nb::object empty(nb::handle shape, nb::handle dtype, nb::handle device) {
  static const nb::handle names =
      keep(nb::make_tuple(nb::steal(PyUnicode_InternFromString("dtype")),
                          nb::steal(PyUnicode_InternFromString("device"))));
  // PyTorch parses separate lengths in two thirds of a tuple's time.
  const std::span lengths(PySequence_Fast_ITEMS(shape.ptr()), PyTuple_GET_SIZE(shape.ptr()));
  std::array<PyObject*, max_rank + 2> arguments = {shape.ptr()};
  std::ranges::copy(lengths, arguments.begin());
  const std::size_t count = std::max<std::size_t>(lengths.size(), 1);
  arguments.at(count) = dtype.ptr();
  arguments.at(count + 1) = device.is_valid() ? device.ptr() : Py_None;
  PyObject* tensor = sleeping_at_exit([&] {
    return PyObject_Vectorcall(loaded_torch()->empty.ptr(), arguments.data(), count, names.ptr());
  });
  if (tensor == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(tensor);
}

bool has_no_values(nb::handle object) {
  if (!is_tensor(object)) {
    return false;
  }
  const Torch& torch = *loaded_torch();
  return (is_true(nb::getattr(object, torch.is_meta)) || has_own_dispatch(torch, object)) &&
         !is_tracing(torch) && is_true(call_python(torch.has_no_values, object));
}

void check_vmap() {
  const Torch* torch = loaded_torch();
  if (torch != nullptr && is_true(torch->are_transforms_active())) {
    call_python(torch->check_vmap);
  }
}

void check_plain(nb::handle tensor, const char* name, bool is_first) {
  const Torch& torch = *loaded_torch();
  if (is_first && is_tracing(torch)) {
    throw InputError(fmt::format(
        "{} is being traced, and the trace would lack this call; sample outside the traced "
        "function, or inside a torch.library.custom_op",
        name));
  }
  if (has_own_dispatch(torch, tensor)) {
    throw InputError(fmt::format(
        "{} is a {}, which has no memory of its own; give a plain tensor, or use variate.torch",
        name, Py_TYPE(tensor.ptr())->tp_name));
  }
  if (is_true(nb::getattr(tensor, torch.requires_grad)) && is_true(torch.is_grad_enabled())) {
    throw InputError(fmt::format(
        "{} requires grad, and autograd cannot follow this call; detach it, or use torch.no_grad()",
        name));
  }
  if (is_dual(torch, tensor)) {
    throw InputError(fmt::format(
        "{} has a tangent, and forward-mode autograd cannot follow this call; detach it", name));
  }
  // Only complex tensors have the conjugate bit, and their dtype is refused.
  if (is_true(tensor.attr(torch.is_neg)())) {
    throw InputError(fmt::format("{} is a lazily negated view; call resolve_neg() on it", name));
  }
}

void check_storage(nb::handle tensor, const DLTensor& view, u64 size_bytes) {
  if (size_bytes == 0) {
    return;
  }
  const Torch& torch = *loaded_torch();
  const u64 offset = nb::cast<u64>(tensor.attr(torch.storage_offset)()) * (view.dtype.bits / 8);
  if (reinterpret_cast<std::uintptr_t>(view.data) + view.byte_offset == offset) {
    throw InputError(
        "a tensor's storage has a null data pointer, as when it is freed or functionalized; give "
        "one that has memory");
  }
  const auto room = nb::cast<u64>(tensor.attr(torch.untyped_storage)().attr(torch.nbytes)());
  if (offset + size_bytes > room) {
    throw InputError(
        fmt::format("a tensor needs {} bytes of its storage, which has {}; resize the storage",
                    offset + size_bytes, room));
  }
}

void count_version(nb::handle tensor) {
  loaded_torch()->increment_version(nb::make_tuple(tensor));
}

}  // namespace variate::python::pytorch
