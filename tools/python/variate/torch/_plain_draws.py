"""A draw's gradient at a fraction of the operator's cost, where only autograd is watching."""

import functools
import sys
from collections.abc import Callable
from typing import Any

import torch

from .. import _core, _gradients, _sampling
from .._catalogue import FAMILIES
from .._gradients import Params
from ._plain import is_plain_call

KEYWORDS = ("size", "dtype", "device", "first", "shard", "engine", "math")


@functools.cache
def _sampler(family: int) -> Callable[..., Any]:
    """The compiled module's fast path, with every argument by position."""
    count = len(FAMILIES[family]["parameters"])

    def unusual(key: object, *rest: Any) -> object:
        size, dtype, device = rest[count : count + 3]
        options: Any = rest[count + 3 :]
        return _sampling.sample_directly(
            family, key, rest[:count], size, dtype, device, None, options, None, None
        )

    names = ["key", *(info["name"] for info in FAMILIES[family]["parameters"]), *KEYWORDS]
    return _core.shortcut(unusual, family, [(sys.intern(name), False, True) for name in names])


class _PlainDraw(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, call: tuple[Any, ...], *params: Any) -> Any:
        family, key, size, dtype, device, options = ctx.call = call
        tensors, values = [], list(params)
        ctx.numbers = numbers = list(params)
        for place, value in enumerate(params):
            if isinstance(value, torch.Tensor):
                tensors.append(value)
                values[place], numbers[place] = value.detach(), ...
        ctx.save_for_backward(*tensors)
        return _sampler(family)(key, *values, size, dtype, device, *options)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, ...]:
        family, key, _, _, _, options = ctx.call
        saved = iter(ctx.saved_tensors)
        params = tuple([next(saved) if each is ... else each for each in ctx.numbers])

        def directly(other: int, values: Params) -> object:
            out = torch.empty_like(gradient, memory_format=torch.contiguous_format)
            return _core.fill_fresh(other, key, values, out, options, None, None)

        if torch.is_grad_enabled() or not is_plain_call((gradient,)):
            from ._draws import gradients_by_operator

            wanted = ctx.needs_input_grad[1:]
            return None, *gradients_by_operator(family, key, params, options, wanted, gradient)
        # Autograd sums each to its parameter's shape, and converts it to its dtype.
        return None, *[
            _gradients.pull_back(directly, family, params, place, gradient) if is_wanted else None
            for place, is_wanted in enumerate(ctx.needs_input_grad[1:])
        ]


# Function.apply only adds support for torch.func, which never comes this way.
record: Callable[..., Any] = super(torch.autograd.Function, _PlainDraw).apply
