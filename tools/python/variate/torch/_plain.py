"""Tells plain tensors and calls from those that PyTorch's dispatcher treats specially."""

import functools
import operator
import sys

import torch
from torch._C import DispatchKey, DispatchKeySet, _dispatch_keys, _dispatch_tls_local_include_set
from torch.autograd import forward_ad
from torch.overrides import has_torch_function

from ._blocks import DISPATCH_KEY

# Every mode, transform, tracer, layout and lazy view has a dispatch key that is not among these.
PLAIN_KEYS = (
    "CPU",
    "CUDA",
    "AutogradCPU",
    "AutogradCUDA",
    "AutocastCPU",
    "AutocastCUDA",
    "ADInplaceOrView",
    "BackendSelect",
)
PLAIN_BITS = functools.reduce(
    operator.or_,
    (DispatchKeySet(getattr(DispatchKey, name)).raw_repr() for name in PLAIN_KEYS),
    DispatchKeySet(DISPATCH_KEY).raw_repr(),
)


def is_plain_call(tensors: tuple[torch.Tensor, ...]) -> bool:
    """Whether the dispatcher would add nothing but backward autograd."""
    if forward_ad._current_level >= 0 or has_torch_function(tensors):
        return False
    bits = _dispatch_tls_local_include_set().raw_repr()
    for tensor in tensors:
        bits |= _dispatch_keys(tensor).raw_repr()
    return not bits & ~PLAIN_BITS


def has_own_dispatch(tensor: torch.Tensor) -> bool:
    return type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__


def is_dtensor(tensor: object) -> bool:
    if type(tensor) is torch.Tensor:
        return False
    # That module is slow to import, and no DTensor exists unless it has been.
    distributed = sys.modules.get("torch.distributed.tensor")
    return distributed is not None and isinstance(tensor, distributed.DTensor)


def check_no_shard(shard: object) -> None:
    if shard is not None:
        raise ValueError("a DTensor knows which part each rank holds; leave shard out")
