"""The slower questions about PyTorch. binding/pytorch.cpp asks them after a cheap first test."""

import sys
from typing import Any


def is_making_fx_graph() -> bool:
    proxies = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return proxies is not None and proxies.get_proxy_mode() is not None


def has_tangent(tensor: object) -> bool:
    return sys.modules["torch"].autograd.forward_ad.unpack_dual(tensor).tangent is not None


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


def check_vmap(key: object = None) -> None:
    """Raises if a vmap would give every row the same values without having asked for that."""
    import torch
    from torch._C import _functorch
    from torch._functorch.pyfunctorch import VmapInterpreter, retrieve_all_functorch_interpreters

    mapped = set()
    while isinstance(key, torch.Tensor) and _functorch.is_functorch_wrapped_tensor(key):
        mapped.add(_functorch.maybe_get_level(key))
        key = _functorch.get_unwrapped(key)
    for transform in retrieve_all_functorch_interpreters():
        each: Any = transform
        if not isinstance(transform, VmapInterpreter) or each.level() in mapped:
            continue
        if (randomness := each.randomness()) != "same":
            raise ValueError(
                f"every row of this vmap would get the same values, but its randomness is "
                f"{randomness!r}; sample the whole batch outside and pass it in, or give "
                "randomness='same'"
            )
