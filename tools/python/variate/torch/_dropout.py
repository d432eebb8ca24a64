"""Dropout in one kernel. The backward pass is the same kernel with the same key."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from .. import _core
from .._keys import Key
from .._pytorch import check_vmap
from ._keys import fresh_key

# An operator's integers are signed, so a Key reaches it as four halves.
HALF = 2**32


@torch.library.custom_op("variate::dropout", mutates_args=())
def _dropout(
    x: torch.Tensor, p: float, key: torch.Tensor | None, halves: Sequence[int]
) -> torch.Tensor:
    x = x.resolve_neg().contiguous()
    y = torch.empty_like(x, memory_format=torch.contiguous_format)
    if key is None:
        host_key = Key(halves[0] * HALF + halves[1], halves[2] * HALF + halves[3])
        _core.dropout(x.detach(), y, 1 - p, host_key)
    else:
        _core.dropout(x.detach(), y, 1 - p, key)
    return y


@_dropout.register_fake
def _shape(
    x: torch.Tensor, p: float, key: torch.Tensor | None, halves: Sequence[int]
) -> torch.Tensor:
    # PyTorch comes here if any argument is on the meta device.
    if key is not None and key.is_meta and not x.is_meta:
        raise ValueError(f"the key is on meta, but the input on {x.device}; put both on one device")
    return torch.empty_like(x, memory_format=torch.contiguous_format)


def _with_tangent(
    x: torch.Tensor, p: float, key: torch.Tensor | None, halves: Sequence[int]
) -> torch.Tensor:
    """Carries the tangent by hand, since a custom operator would silently drop it."""
    tangent = None
    if forward_ad._current_level >= 0:
        # The tangents of outer transforms cannot be reached from here.
        if torch._C._are_functorch_transforms_active():
            raise ValueError(
                "torch.func cannot differentiate this dropout; use torch.autograd.forward_ad, or "
                "multiply by a mask from variate.bernoulli"
            )
        primal, tangent = forward_ad.unpack_dual(x)  # type: ignore[no-untyped-call]
    if tangent is None:
        y: torch.Tensor = _dropout(x, p, key, halves)
    else:
        y = forward_ad.make_dual(  # type: ignore[no-untyped-call]
            _dropout(primal, p, key, halves), _dropout(tangent, p, key, halves)
        )
    return y


def _remember(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    _, ctx.p, key, ctx.halves = inputs
    ctx.save_for_backward(key)


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    (key,) = ctx.saved_tensors
    return _with_tangent(gradient, ctx.p, key, ctx.halves), None, None, None


_dropout.register_autograd(_backward, setup_context=_remember)


def _check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"p must be from 0 to 1, not {p}")


def _format_of(x: torch.Tensor) -> torch.memory_format:
    if not x.is_contiguous():
        for channels_last in (torch.channels_last, torch.channels_last_3d):
            if x.is_contiguous(memory_format=channels_last):
                return channels_last
    return torch.contiguous_format


def dropout(
    input: torch.Tensor,
    p: float = 0.5,
    training: bool = True,
    inplace: bool = False,
    *,
    key: Key | torch.Tensor | None = None,
) -> torch.Tensor:
    """Like torch.nn.functional.dropout, but autograd keeps only the key.

    What stays is where `variate.bernoulli(key, 1 - p, input.shape)` is true. Without a key it takes
    one from PyTorch's generator, so torch.manual_seed, checkpointing and CUDA graphs treat it as
    they treat PyTorch's own. A key from `key_tensor` must not advance before the backward pass.
    `inplace` copies the result back, so it saves no work.
    """
    _check_probability(p)
    if not training or p == 0:
        return input
    if key is None:
        key = fresh_key(input.device)
    elif torch._C._are_functorch_transforms_active():
        check_vmap(key)
    if isinstance(key, Key):
        halves = [key.seed // HALF, key.seed % HALF, key.stream // HALF, key.stream % HALF]
        result = _with_tangent(input, p, None, halves)
    elif isinstance(key, torch.Tensor):
        result = _with_tangent(input, p, key, [0, 0, 0, 0])
    else:
        raise TypeError(f"key must be a variate.Key or a tensor, not {type(key).__name__}")
    return input.copy_(result) if inplace else result.contiguous(memory_format=_format_of(input))


class Dropout(torch.nn.Module):
    """Stands in for torch.nn.Dropout."""

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        _check_probability(p)
        self.p = p
        self.inplace = inplace

    def forward(self, input: torch.Tensor, key: Key | torch.Tensor | None = None) -> torch.Tensor:
        return dropout(input, self.p, self.training, self.inplace, key=key)

    def extra_repr(self) -> str:
        return f"p={self.p}, inplace={self.inplace}"
