"""Dropout in one kernel. The backward pass is the same kernel with the same key."""

from collections.abc import Sequence
from typing import Any

import torch

from .. import _core
from .._keys import Key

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
    return torch.empty_like(x, memory_format=torch.contiguous_format)


def _remember(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    _, ctx.p, key, ctx.halves = inputs
    ctx.save_for_backward(key)


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    (key,) = ctx.saved_tensors
    return _dropout(gradient, ctx.p, key, ctx.halves), None, None, None


_dropout.register_autograd(_backward, setup_context=_remember)


def _check_probability(p: float) -> None:
    if not 0 <= p <= 1:
        raise ValueError(f"p must be from 0 to 1, not {p}")


def dropout(
    input: torch.Tensor,
    p: float = 0.5,
    training: bool = True,
    *,
    key: Key | torch.Tensor | None = None,
) -> torch.Tensor:
    """Like torch.nn.functional.dropout, but autograd keeps only the key.

    What stays is where `variate.bernoulli(key, 1 - p, input.shape)` is true. Without a key it takes
    one from PyTorch's generator, so torch.manual_seed, checkpointing and CUDA graphs treat it as
    they treat PyTorch's own. A key from `key_tensor` must not advance before the backward pass.
    """
    _check_probability(p)
    if not training or p == 0:
        return input
    if key is None:
        key = torch.randint(2**62, (2,), device=input.device)
    if isinstance(key, Key):
        halves = [key.seed // HALF, key.seed % HALF, key.stream // HALF, key.stream % HALF]
        result: torch.Tensor = _dropout(input, p, None, halves)
    elif isinstance(key, torch.Tensor):
        result = _dropout(input, p, key, [0, 0, 0, 0])
    else:
        raise TypeError(f"key must be a variate.Key or a tensor, not {type(key).__name__}")
    return result


class Dropout(torch.nn.Module):
    """Stands in for torch.nn.Dropout."""

    def __init__(self, p: float = 0.5) -> None:
        super().__init__()
        _check_probability(p)
        self.p = p

    def forward(self, input: torch.Tensor, key: Key | torch.Tensor | None = None) -> torch.Tensor:
        return dropout(input, self.p, self.training, key=key)

    def extra_repr(self) -> str:
        return f"p={self.p}"
