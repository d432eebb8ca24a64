"""The slower questions about PyTorch. binding/pytorch.cpp asks them after a cheap first test."""

import importlib
import itertools
import sys
from collections.abc import Iterable
from typing import Any


def is_making_fx_graph() -> bool:
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return proxies is not None and proxies.get_proxy_mode() is not None


def is_compiling() -> bool:
    """Whether torch.compile is reading this code, and not running it."""
    return "torch" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def visible_call(self: Any, /, *args: Any, **named: Any) -> Any:
    """What torch.compile reads in place of a call that it could not follow."""
    if not is_compiling():
        return self(*args, **named)
    from .torch import _compiling

    return _compiling.call(self, args, named)


def front_end(name: str) -> Any:
    """A module of variate.torch, which the program need not have imported."""
    path = "variate.torch." + name
    return sys.modules.get(path) or importlib.import_module(path)


def needs_operator() -> bool:
    """Whether a transform, a tracer or the mode of fake tensors has to see each call."""
    if "torch" not in sys.modules:
        return False
    if is_compiling():
        return True
    core = sys.modules["torch"]._C
    if core._are_functorch_transforms_active():
        return True
    if not core._len_torch_dispatch_stack() and not core._len_torch_function_stack():
        return False
    is_fake = core._get_dispatch_mode(core._TorchDispatchModeKey.FAKE) is not None
    return is_fake or is_making_fx_graph()


def has_derivative(values: Iterable[object]) -> bool:
    """Whether autograd follows one of them, in either direction."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    for value in values:
        if isinstance(value, torch.Tensor) and (
            (value.requires_grad and torch.is_grad_enabled()) or has_tangent(value)
        ):
            return True
    return False


def has_tangent(tensor: object) -> bool:
    torch = sys.modules["torch"]
    forward_ad = torch.autograd.forward_ad
    if forward_ad._current_level < 0 or torch._C._functorch.is_batchedtensor(tensor):
        return False  # PyTorch cannot answer for the rows of a vmap.
    return forward_ad.unpack_dual(tensor).tangent is not None


def has_no_values(tensor: Any) -> bool:
    from torch._subclasses import FakeTensor

    return bool(tensor.is_meta) or isinstance(tensor, FakeTensor)


def is_transformed(tensor: Any) -> bool:
    return bool(sys.modules["torch"]._C._functorch.is_functorch_wrapped_tensor(tensor))


def empty(shape: tuple[int, ...], dtype: str, device: object) -> object:
    """Allocates outside any transform of torch.func, whose wrapper would hide the memory."""
    torch = sys.modules["torch"]
    if torch._C._are_functorch_transforms_active():
        with torch._C._DisableFuncTorch():
            return torch.empty(shape, dtype=getattr(torch, dtype), device=device)
    return torch.empty(shape, dtype=getattr(torch, dtype), device=device)


def check_vmap(*arguments: object) -> None:
    """Raises if a vmap would give every row the same values without having asked for that."""
    import torch
    from torch._C import _functorch
    from torch._functorch import pyfunctorch

    mapped = set()
    for value in arguments:
        while isinstance(value, torch.Tensor) and _functorch.is_functorch_wrapped_tensor(value):
            mapped.add(_functorch.maybe_get_level(value))
            value = _functorch.get_unwrapped(value)
    transforms = pyfunctorch.retrieve_all_functorch_interpreters()
    for transform, inner in itertools.zip_longest(transforms, transforms[1:]):
        each: Any = transform
        if not isinstance(transform, pyfunctorch.VmapInterpreter) or each.level() in mapped:
            continue
        randomness = each.randomness()
        # The rows of jacfwd are the tangents of one draw.
        is_jacobian = randomness == "error" and isinstance(inner, pyfunctorch.JvpInterpreter)
        if randomness != "same" and not is_jacobian:
            raise ValueError(
                f"every row of this vmap would get the same values, but its randomness is "
                f"{randomness!r}; map over a key for each row, or give "
                "randomness='same'"
            )
