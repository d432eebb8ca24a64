"""The initialisers of torch.nn.init, with a key.

Each fills its tensor in place, unseen by autograd, and returns it. A rank makes only its own part
of a DTensor and talks to no other, and the whole is the same however it is cut. For a plain
tensor that is part of a larger one, `shard` says which.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, TypeVar

import torch

from .._functions import normal, truncated_normal, uniform
from .._keys import Key
from .._pytorch import has_no_values
from .._sampling import Shard
from ._plain import check_no_shard, is_dtensor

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
    # This is torch.no_grad(), which alone costs as much as a small fill.
    had_grad = torch.is_grad_enabled()
    torch._C._set_grad_enabled(False)
    try:
        if not is_dtensor(tensor):
            distribution(key, out=tensor, shard=shard, **arguments)
            return tensor
        check_no_shard(shard)
        _fill_parts(tensor, distribution, key, arguments)
    finally:
        torch._C._set_grad_enabled(had_grad)
    torch.autograd.graph.increment_version(tensor)
    return tensor


def _fill_parts(
    tensor: Any, distribution: Callable[..., object], key: AnyKey, arguments: dict[str, Any]
) -> None:
    from ._shards import local_boxes, local_part

    local, boxes = tensor.to_local(), local_boxes(tensor)
    cut = {
        name: local_part(value, tensor.shape, tensor.device_mesh, tensor.placements)
        for name, value in arguments.items()
        if is_dtensor(value)
    }
    if not boxes and not cut:
        # A rank with no part fills nothing, so that it refuses the same arguments as the others.
        local, boxes = local.new_empty([0] * tensor.ndim), [((), (0,) * tensor.ndim)]
    for slices, origin in boxes:
        own = {**arguments, **{name: value[slices] for name, value in cut.items()}}
        distribution(key, out=local[slices], shard=Shard(tensor.shape, origin), **own)


def mean_of_parts(tensor: torch.Tensor, mean: float) -> complex:
    """PyTorch gives the mean to both parts of a complex number."""
    return mean * (1 + 1j) if tensor.is_complex() and not isinstance(mean, complex) else mean


def uniform_(
    tensor: T, a: float = 0.0, b: float = 1.0, *, key: AnyKey, shard: Shard | None = None
) -> T:
    """Uniform in [a, b)."""
    return fill_(tensor, uniform, key=key, shard=shard, low=a, high=b)


def normal_(
    tensor: T, mean: float = 0.0, std: float = 1.0, *, key: AnyKey, shard: Shard | None = None
) -> T:
    """Normal, with that mean and standard deviation."""
    return fill_(tensor, normal, key=key, shard=shard, loc=mean_of_parts(tensor, mean), scale=std)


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


def _orthogonal(
    key: AnyKey, *, out: torch.Tensor, shard: Shard | None, gain: float, made: list[torch.Tensor]
) -> None:
    """Copies a part of the whole matrix, which `made` keeps for this rank's other parts."""
    shape, origin = shard or (out.shape, (0,) * out.ndim)
    if not len(shape) == len(origin) == out.ndim or any(
        not 0 <= start <= whole - length
        for whole, start, length in zip(shape, origin, out.shape, strict=True)
    ):
        raise ValueError(f"a tensor of {tuple(out.shape)} does not fit in {shard}; correct that")
    if out.numel() == 0 or has_no_values(out):
        return
    if not made:
        rows, columns = shape[0], math.prod(shape[1:])
        dtype = torch.complex128 if out.is_complex() else torch.float64
        noise = torch.empty(max(rows, columns), min(rows, columns), dtype=dtype, device="cpu")
        q, r = torch.linalg.qr(normal(key if isinstance(key, Key) else key.cpu(), out=noise))
        # With a positive diagonal in r, the factors are unique and q is uniformly distributed.
        q *= gain * r.diagonal().sgn()
        made.append((q if rows >= columns else q.T).reshape(tuple(shape)).to(out.dtype))
    out.copy_(made[0][tuple(slice(at, at + n) for at, n in zip(origin, out.shape, strict=True))])


def orthogonal_(tensor: T, gain: float = 1, *, key: AnyKey, shard: Shard | None = None) -> T:
    """Orthonormal rows, or columns if those are fewer. Axes after the first count as one.

    Each rank factors the whole matrix on the host, in float64. So the device and the sharding do
    not matter, but the last bits may depend on the host's LAPACK and its number of threads.
    """
    if tensor.ndim < 2:
        raise ValueError(f"an orthogonal tensor needs 2 axes or more, not {tensor.ndim}")
    if not (tensor.is_floating_point() or tensor.is_complex()):
        raise ValueError(f"an orthogonal tensor holds floats, not {tensor.dtype}")
    if not isinstance(key, Key | torch.Tensor):
        raise TypeError(f"key must be a variate.Key or a tensor, not {type(key).__name__}")
    return fill_(tensor, _orthogonal, key=key, shard=shard, gain=gain, made=[])
