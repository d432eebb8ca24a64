"""Dropout in one kernel. The backward pass is the same kernel with the same key."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from .. import _core
from .._functions import bernoulli
from .._keys import Key
from .._pytorch import check_vmap
from .._sampling import Shard
from ._keys import fresh_key
from ._operands import key_from, recipe_of
from ._plain import check_no_shard, is_dtensor, is_plain_call

# It gets a Shard as its shape followed by its origin.
Place = Sequence[int] | None


def _run_on_shard(
    x: torch.Tensor, keep: float, key: Key | torch.Tensor, shard: Shard
) -> torch.Tensor:
    """Gives the bits of the fused kernel, which knows no shards, through a short-lived mask."""
    if not x.is_floating_point() or x.itemsize < 2:
        raise ValueError(f"dropout takes floats of 16 bits or more, not {x.dtype}")
    mask = bernoulli(key, keep, out=x.new_empty(x.shape, dtype=torch.bool), shard=shard)
    return torch.where(mask, x * (1 / keep if keep > 0 else 0), 0).contiguous()


def _run(x: torch.Tensor, p: float, key: Key | torch.Tensor, place: Place) -> torch.Tensor:
    if place:
        return _run_on_shard(x, 1 - p, key, Shard(place[: x.ndim], place[x.ndim :]))
    y = torch.empty_like(x, memory_format=torch.contiguous_format)
    _core.dropout(x.contiguous(), y, 1 - p, key)
    return y


@torch.library.custom_op("variate::dropout", mutates_args=())
def _dropout(
    x: torch.Tensor, p: float, key: torch.Tensor | None, recipe: Sequence[int], place: Place = None
) -> torch.Tensor:
    x = x.resolve_neg().detach()
    if key is None:
        return _run(x, p, key_from(recipe), place)
    return _run(x, p, key, place)


@_dropout.register_fake
def _shape(
    x: torch.Tensor, p: float, key: torch.Tensor | None, recipe: Sequence[int], place: Place = None
) -> torch.Tensor:
    # PyTorch comes here if any argument is on the meta device.
    if key is not None and key.is_meta and not x.is_meta:
        raise ValueError(f"the key is on meta, but the input on {x.device}; put both on one device")
    return torch.empty_like(x, memory_format=torch.contiguous_format)


def _with_tangent(
    x: torch.Tensor, p: float, key: torch.Tensor | None, recipe: Sequence[int], place: Place = None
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
        y: torch.Tensor = _dropout(x, p, key, recipe, place)
    else:
        y = forward_ad.make_dual(  # type: ignore[no-untyped-call]
            _dropout(primal, p, key, recipe, place), _dropout(tangent, p, key, recipe, place)
        )
    return y


def _remember(ctx: Any, inputs: tuple[Any, ...], output: torch.Tensor) -> None:
    _, ctx.p, key, ctx.recipe, ctx.place = inputs
    ctx.save_for_backward(key)


def _backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
    (key,) = ctx.saved_tensors
    return _with_tangent(gradient, ctx.p, key, ctx.recipe, ctx.place), None, None, None, None


_dropout.register_autograd(_backward, setup_context=_remember)


class _PlainDropout(torch.autograd.Function):
    """Does the operator's work at a fraction of its cost, where only autograd is watching."""

    @staticmethod
    def forward(
        ctx: Any, x: torch.Tensor, p: float, key: Key | torch.Tensor, place: Place
    ) -> torch.Tensor:
        ctx.p, ctx.place = p, place
        if isinstance(key, Key):
            ctx.key = key
        else:
            ctx.key = None
            ctx.save_for_backward(key)
        return _run(x, p, key, place)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:
        key = ctx.saved_tensors[0] if ctx.key is None else ctx.key
        return _apply(gradient, ctx.p, key, ctx.place), None, None, None


# Function.apply only adds support for torch.func, which never comes this way.
_record = super(torch.autograd.Function, _PlainDropout).apply


def _apply(x: torch.Tensor, p: float, key: Key | torch.Tensor, place: Place) -> torch.Tensor:
    tensors = (x,) if isinstance(key, Key) else (x, key)
    if not torch.compiler.is_compiling() and is_plain_call(tensors):
        return (_record if x.requires_grad and torch.is_grad_enabled() else _run)(x, p, key, place)
    if isinstance(key, Key):
        return _with_tangent(x, p, None, recipe_of(key), place)
    return _with_tangent(x, p, key, [0] * 4, place)


def drop_boxes(
    local: torch.Tensor,
    p: float,
    key: Key | torch.Tensor,
    shape: Sequence[int],
    boxes: Sequence[tuple[tuple[slice, ...], tuple[int, ...]]],
) -> torch.Tensor:
    """The dropout of one rank's part of a tensor of that shape."""
    if local.shape == tuple(shape):
        return _apply(local, p, key, None)
    if len(boxes) == 1:
        return _apply(local, p, key, [*shape, *boxes[0][1]])
    result = local.clone()
    for slices, origin in boxes:
        result[slices] = _apply(local[slices], p, key, [*shape, *origin])
    return result


def _drop_dtensor(x: Any, p: float, key: Key | torch.Tensor) -> torch.Tensor:
    from ._shards import from_part, local_boxes, reduced

    x = reduced(x)
    local = drop_boxes(x.to_local(), p, key, x.shape, local_boxes(x))
    return from_part(local, x.shape, x.device_mesh, x.placements)


def _place_of(shard: Shard, x: torch.Tensor) -> Place:
    shape, origin = shard
    if not len(shape) == len(origin) == x.ndim:
        raise ValueError(f"the input has {x.ndim} axes, so the shard's shape and origin must too")
    return [*shape, *origin]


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
    shard: Shard | None = None,
) -> torch.Tensor:
    """Like torch.nn.functional.dropout, but autograd keeps only the key.

    What stays is where `variate.bernoulli(key, 1 - p, input.shape)` is true. Without a key it takes
    one from PyTorch's generator, so torch.manual_seed, checkpointing and CUDA graphs treat it as
    they treat PyTorch's own. A key from `key_tensor` must not advance before the backward pass.
    `inplace` copies the result back, so it saves no work.

    A DTensor, or a tensor with its `shard`, gets its part of the whole mask if all ranks have the
    same key.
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
    if is_dtensor(input):
        check_no_shard(shard)
        result = _drop_dtensor(input, p, key)
        return input.copy_(result) if inplace else result
    result = _apply(input, p, key, None if shard is None else _place_of(shard, input))
    if inplace:
        return input.copy_(result)
    return result if input.is_contiguous() else result.contiguous(memory_format=_format_of(input))


class Dropout(torch.nn.Dropout):
    """A torch.nn.Dropout that runs `dropout`. A call's `shard` overrides the module's."""

    # For modules that were pickled without one.
    shard: Shard | None = None

    def __init__(
        self, p: float = 0.5, inplace: bool = False, *, shard: Shard | None = None
    ) -> None:
        _check_probability(p)
        super().__init__(p, inplace)
        self.shard = shard

    def forward(
        self, input: torch.Tensor, key: Key | torch.Tensor | None = None, shard: Shard | None = None
    ) -> torch.Tensor:
        shard = self.shard if shard is None else shard
        return dropout(input, self.p, self.training, self.inplace, key=key, shard=shard)
