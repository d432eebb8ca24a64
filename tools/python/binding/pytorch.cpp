#include "tools/python/binding/pytorch.hpp"

#include <fmt/core.h>

#include "variate/ir/error.hpp"

namespace variate::python::pytorch {
namespace {

namespace nb = nanobind;

/// Never released, as the interpreter may be gone first.
struct Torch {
  nb::handle tensor_type;
  nb::handle plain_dispatch;
  nb::handle is_grad_enabled;
  nb::handle increment_version;
  nb::handle requires_grad = PyUnicode_InternFromString("requires_grad");
  nb::handle is_neg = PyUnicode_InternFromString("is_neg");
};

nb::handle keep(nb::object object) {
  return object.release();
}

/// Null until the program has imported it.
const Torch* loaded_torch() {
  static const Torch* known = nullptr;
  if (known != nullptr) {
    return known;
  }
  const nb::handle torch = PyDict_GetItemString(PyImport_GetModuleDict(), "torch");
  if (torch.is_valid() && nb::hasattr(torch, "Tensor")) {
    known = new Torch{.tensor_type = keep(torch.attr("Tensor")),
                      .plain_dispatch = keep(torch.attr("Tensor").attr("__torch_dispatch__")),
                      .is_grad_enabled = keep(torch.attr("is_grad_enabled")),
                      .increment_version = keep(torch.attr("_C").attr("_increment_version"))};
  }
  return known;
}

bool is_true(nb::handle object) {
  return object.ptr() == Py_True;
}

}  // namespace

bool is_tensor(nb::handle object) {
  const Torch* torch = loaded_torch();
  return torch != nullptr && PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(
                                                                  torch->tensor_type.ptr()));
}

void check_plain(nb::handle tensor, const char* name) {
  const Torch& torch = *loaded_torch();
  if (!tensor.type().is(torch.tensor_type) &&
      !nb::getattr(tensor.type(), "__torch_dispatch__").is(torch.plain_dispatch)) {
    throw InputError(fmt::format(
        "{} is a {}, which has no memory of its own; give a plain tensor, or use variate.torch",
        name, Py_TYPE(tensor.ptr())->tp_name));
  }
  if (is_true(nb::getattr(tensor, torch.requires_grad)) && is_true(torch.is_grad_enabled())) {
    throw InputError(fmt::format(
        "{} requires grad, and autograd cannot follow this call; detach it, or use torch.no_grad()",
        name));
  }
  // Only complex tensors have the conjugate bit, and their dtype is refused.
  if (is_true(tensor.attr(torch.is_neg)())) {
    throw InputError(fmt::format("{} is a lazily negated view; call resolve_neg() on it", name));
  }
}

void count_version(nb::handle tensor) {
  loaded_torch()->increment_version(nb::make_tuple(tensor));
}

}  // namespace variate::python::pytorch
