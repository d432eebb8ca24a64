"""Dropout in one kernel. The backward pass is the same kernel with the same key."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from .. import _core
from .._keys import Key
from .._pytorch import check_vmap
from ._keys import fresh_key
from ._plain import is_plain_call

# An operator's integers are signed, so a Key reaches it as four halves.
HALF = 2**32


def _run(x: torch.Tensor, p: float, key: Key | torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x, memory_format=torch.contiguous_format)
    _core.dropout(x.contiguous(), y, 1 - p, key)
    return y


@torch.library.custom_op("variate::dropout", mutates_args=())
def _dropout(
    x: torch.Tensor, p: float, key: torch.Tensor | None, halves: Sequence[int]
) -> torch.Tensor:
    x = x.resolve_neg().detach()
    if key is None:
        return _run(x, p, Key(halves[0] * HALF + halves[1], halves[2] * HALF + halves[3]))
    return _run(x, p, key)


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


class _PlainDropout(torch.autograd.Function):
    """Does the operator's work at a fraction of its cost, where only autograd is watching."""

    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, p: float, key: Key | torch.Tensor) -> torch.Tensor:
        ctx.p = p
        if isinstance(key, Key):
            ctx.key = key
        else:
            ctx.key = None
            ctx.save_for_backward(key)
        return _run(x, p, key)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        key = ctx.saved_tensors[0] if ctx.key is None else ctx.key
        return _apply(gradient, ctx.p, key), None, None


# Function.apply only adds support for torch.func, which never comes this way.
_record = super(torch.autograd.Function, _PlainDropout).apply


def _apply(x: torch.Tensor, p: float, key: Key | torch.Tensor) -> torch.Tensor:
    tensors = (x,) if isinstance(key, Key) else (x, key)
    if not torch.compiler.is_compiling() and is_plain_call(tensors):
        return (_record if x.requires_grad and torch.is_grad_enabled() else _run)(x, p, key)
    if isinstance(key, Key):
        halves = [key.seed // HALF, key.seed % HALF, key.stream // HALF, key.stream % HALF]
        return _with_tangent(x, p, None, halves)
    return _with_tangent(x, p, key, [0, 0, 0, 0])


def _check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"p must be from 0 to 1, not {p}")


def _format_of(x: torch.Tensor) -> torch.memory_format:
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
    elif not isinstance(key, (Key, torch.Tensor)):
        raise TypeError(f"key must be a variate.Key or a tensor, not {type(key).__name__}")
    elif torch._C._are_functorch_transforms_active():
        check_vmap(key)
    result = _apply(input, p, key)
    if inplace:
        return input.copy_(result)
    return result if input.is_contiguous() else result.contiguous(memory_format=_format_of(input))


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
