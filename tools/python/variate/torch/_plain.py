"""Tells when PyTorch's dispatcher would add nothing to a call but backward autograd."""

import functools
import operator

import torch
from torch._C import DispatchKey, DispatchKeySet, _dispatch_keys, _dispatch_tls_local_include_set
from torch.autograd import forward_ad
from torch.overrides import has_torch_function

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
    operator.or_, (DispatchKeySet(getattr(DispatchKey, name)).raw_repr() for name in PLAIN_KEYS)
)


def is_plain_call(tensors: tuple[torch.Tensor, ...]) -> bool:
    if forward_ad._current_level >= 0 or has_torch_function(tensors):
        return False
    bits = _dispatch_tls_local_include_set().raw_repr()
    for tensor in tensors:
        bits |= _dispatch_keys(tensor).raw_repr()
    return not bits & ~PLAIN_BITS
