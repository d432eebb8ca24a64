"""The initialisers of torch.nn.init, with a key.

Each fills its tensor in place, unseen by autograd, and returns it. A rank makes only its own part
of a DTensor and talks to no other, and the whole is the same however it is cut. For a plain
tensor that is part of a larger one, `shard` says which.
"""

import math
import sys
from collections.abc import Callable
from typing import Literal, TypeVar

import torch

from .._functions import normal, truncated_normal, uniform
from .._keys import Key
from .._sampling import Shard

T = TypeVar("T", bound=torch.Tensor)
FanMode = Literal["fan_in", "fan_out"]
AnyKey = Key | torch.Tensor


def fill_(
    tensor: T,
    distribution: Callable[..., object],
    *,
    key: AnyKey,
    shard: Shard | None = None,
    **arguments: object,
) -> T:
    """From any of Variate's functions: `fill_(weight, variate.laplace, key=key, scale=0.1)`."""
    if tensor.is_meta:
        return tensor
    # That module is slow to import, and no DTensor exists unless it has been.
    distributed = sys.modules.get("torch.distributed.tensor")
    # This is torch.no_grad(), which alone costs as much as a small fill.
    had_grad = torch.is_grad_enabled()
    torch._C._set_grad_enabled(False)
    try:
        if distributed is None or not isinstance(tensor, distributed.DTensor):
            distribution(key, out=tensor, shard=shard, **arguments)
            return tensor
        if shard is not None:
            raise ValueError("a DTensor knows which part each rank holds; leave shard out")
        from ._shards import local_boxes

        # A rank with no part fills nothing, so that it refuses the same arguments as the others.
        nothing = torch.empty([0] * tensor.ndim, dtype=tensor.dtype, device=tensor.device)
        boxes = local_boxes(tensor) or [(nothing, (0,) * tensor.ndim)]
        for part, origin in boxes:
            distribution(key, out=part, shard=Shard(tensor.shape, origin), **arguments)
    finally:
        torch._C._set_grad_enabled(had_grad)
    torch.autograd.graph.increment_version(tensor)
    return tensor


def uniform_(
    tensor: T, a: float = 0.0, b: float = 1.0, *, key: AnyKey, shard: Shard | None = None
) -> T:
    """Uniform in [a, b)."""
    return fill_(tensor, uniform, key=key, shard=shard, low=a, high=b)


def normal_(
    tensor: T, mean: float = 0.0, std: float = 1.0, *, key: AnyKey, shard: Shard | None = None
) -> T:
    """Normal, with that mean and standard deviation."""
    return fill_(tensor, normal, key=key, shard=shard, loc=mean, scale=std)


def trunc_normal_(
    tensor: T,
    mean: float = 0.0,
    std: float = 1.0,
    a: float = -2.0,
    b: float = 2.0,
    *,
    key: AnyKey,
    shard: Shard | None = None,
) -> T:
    """A normal that is cut to the values from a to b."""
    return fill_(tensor, truncated_normal, key=key, shard=shard, loc=mean, scale=std, low=a, high=b)


def _fans(tensor: torch.Tensor, shard: Shard | None) -> tuple[int, int]:
    """The fan-in and fan-out of the whole tensor. A fan of 0 counts as 1."""
    shape = tensor.shape if shard is None else shard[0]
    if len(shape) < 2:
        raise ValueError(f"fans need 2 axes or more, not {len(shape)}; use normal_ or uniform_")
    window = math.prod(shape[2:])
    return max(shape[1] * window, 1), max(shape[0] * window, 1)


def _xavier_deviation(fans: tuple[int, int], gain: float) -> float:
    return gain * math.sqrt(2 / sum(fans))


def _kaiming_deviation(fans: tuple[int, int], a: float, mode: FanMode, nonlinearity: str) -> float:
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f"mode must be 'fan_in' or 'fan_out', not {mode!r}")
    fan_in, fan_out = fans
    gain = torch.nn.init.calculate_gain(nonlinearity, a)  # type: ignore[arg-type]
    return gain / math.sqrt(fan_in if mode == "fan_in" else fan_out)


def _centred_uniform_(tensor: T, deviation: float, key: AnyKey, shard: Shard | None) -> T:
    bound = math.sqrt(3) * deviation
    return uniform_(tensor, -bound, bound, key=key, shard=shard)


def xavier_uniform_(tensor: T, gain: float = 1.0, *, key: AnyKey, shard: Shard | None = None) -> T:
    """Uniform, with the variance of Glorot and Bengio (2010)."""
    deviation = _xavier_deviation(_fans(tensor, shard), gain)
    return _centred_uniform_(tensor, deviation, key, shard)


def xavier_normal_(tensor: T, gain: float = 1.0, *, key: AnyKey, shard: Shard | None = None) -> T:
    """Normal, with the variance of Glorot and Bengio (2010)."""
    deviation = _xavier_deviation(_fans(tensor, shard), gain)
    return normal_(tensor, 0, deviation, key=key, shard=shard)


def kaiming_uniform_(
    tensor: T,
    a: float = 0,
    mode: FanMode = "fan_in",
    nonlinearity: str = "leaky_relu",
    *,
    key: AnyKey,
    shard: Shard | None = None,
) -> T:
    """Uniform, with the variance of He and others (2015)."""
    deviation = _kaiming_deviation(_fans(tensor, shard), a, mode, nonlinearity)
    return _centred_uniform_(tensor, deviation, key, shard)


def kaiming_normal_(
    tensor: T,
    a: float = 0,
    mode: FanMode = "fan_in",
    nonlinearity: str = "leaky_relu",
    *,
    key: AnyKey,
    shard: Shard | None = None,
) -> T:
    """Normal, with the variance of He and others (2015)."""
    deviation = _kaiming_deviation(_fans(tensor, shard), a, mode, nonlinearity)
    return normal_(tensor, 0, deviation, key=key, shard=shard)
