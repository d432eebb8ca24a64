"""PyTorch's elementary random operators, in terms of Variate's. Each takes one key.

They have the operators' arguments and defaults, and run before autograd.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .. import _functions as functions
from .._keys import Key
from .._pytorch import has_no_values
from ._blocks import next_key
from ._dropout import dropout
from ._init import fill_, mean_of_parts
from ._plain import has_own_dispatch, is_dtensor

Source = torch.Generator | None
Function = Callable[..., Any]

# Up to here, a pass over a row's weights for each pick costs less than a table on the host.
FEW_PICKS = 16
FEW_WEIGHINGS = 2**22


def _fill(out: Tensor, function: Function, key: Key, **params: Any) -> Tensor:
    tracked = out.requires_grad and torch.is_grad_enabled()
    if tracked or out.is_conj() or out.is_neg():
        return out.copy_(_fill(torch.empty_like(out), function, key, **params))
    if has_own_dispatch(out) and not is_dtensor(out):
        if has_no_values(out):
            return out
        plain = torch.empty(out.shape, dtype=out.dtype, device=out.device)
        return out.copy_(_fill(plain, function, key, **params))
    for name, value in params.items():
        if isinstance(value, Tensor):
            value = value.detach().resolve_neg()
            if not is_dtensor(out):
                value = _whole(value).to(out.device)
            elif not is_dtensor(value):
                sharded: Any = out
                value = sharded.from_local(value, sharded.device_mesh)
            params[name] = value
    try:
        return fill_(out, function, key=key, **params)
    except ValueError as error:  # PyTorch's callers expect its type of error.
        raise RuntimeError(f"in variate.torch.seeded: {error}") from None


def _whole(tensor: Any) -> Any:
    return tensor.full_tensor() if is_dtensor(tensor) else tensor


def _fresh(function: Function, key: Key, dtype: torch.dtype | None = None, **params: Any) -> Tensor:
    """A tensor like the broadcast of the parameters."""
    tensors: list[Any] = [each.detach() for each in params.values() if isinstance(each, Tensor)]
    like: Any = tensors[0] if len(tensors) == 1 else torch.add(*tensors)
    if is_dtensor(like):
        from ._shards import reduced

        like = reduced(like)
    return _fill(torch.empty_like(like, dtype=dtype), function, key, **params)


class _Drawn(torch.autograd.Function):
    """Ties a draw to its parameters with PyTorch's derivative: `slope`, or else 0."""

    @staticmethod
    def forward(ctx: Any, draw: Function, slope: Function | None, *params: Tensor) -> Tensor:
        values: Tensor = draw()
        ctx.slope, ctx.shapes = slope, [each.shape for each in params]
        if slope is not None:
            ctx.save_for_backward(*params, values)
        return values

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        if ctx.slope is None:
            return None, None, *(gradient.new_zeros(shape) for shape in ctx.shapes)
        return None, None, gradient * ctx.slope(*ctx.saved_tensors)


def _tied(draw: Callable[[], Tensor], *params: object, slope: Function | None = None) -> Tensor:
    tracked = [each for each in params if isinstance(each, Tensor) and each.requires_grad]
    record: Any = _Drawn.apply
    values: Tensor = record(draw, slope, *tracked) if tracked else draw()
    return values


def _with_out(function: Function) -> Function:
    def into(*args: Any, out: Tensor, **kwargs: Any) -> Tensor:
        values = function(*args, **kwargs)
        return (out if out.shape == values.shape else out.resize_(values.shape)).copy_(values)

    return into


def _uniform(x: Tensor, low: float = 0, high: float = 1, *, generator: Source = None) -> Tensor:
    return _fill(x, functions.uniform, next_key(generator), low=low, high=high)


def _normal(x: Tensor, mean: float = 0, std: float = 1, *, generator: Source = None) -> Tensor:
    return _fill(x, functions.normal, next_key(generator), loc=mean_of_parts(x, mean), scale=std)


def _normal_of(mean: Any, std: Any = 1.0, *, generator: Source = None) -> Tensor:
    key = next_key(generator)
    return _tied(lambda: _fresh(functions.normal, key, loc=mean, scale=std), mean, std)


def _log_normal(x: Tensor, mean: float = 1, std: float = 2, *, generator: Source = None) -> Tensor:
    return _fill(x, functions.lognormal, next_key(generator), mean=mean, sigma=std)


def _cauchy(x: Tensor, median: float = 0, sigma: float = 1, *, generator: Source = None) -> Tensor:
    return _fill(x, functions.cauchy, next_key(generator), loc=median, scale=sigma)


def _exponential(x: Tensor, rate: float = 1, *, generator: Source = None) -> Tensor:
    if not rate > 0:
        raise RuntimeError(f"lambd must be above 0, not {rate}")
    return _fill(x, functions.exponential, next_key(generator), scale=1 / rate)


# PyTorch rounds a count that its dtype cannot hold, and Variate refuses it. So counts are wide.
def _geometric(x: Tensor, p: float, *, generator: Source = None) -> Tensor:
    wide = torch.empty_like(x, dtype=torch.int64)
    return x.copy_(_fill(wide, functions.geometric, next_key(generator), p=p))


def _poisson(rate: Tensor, generator: Source = None) -> Tensor:
    key = next_key(generator)
    return _tied(
        lambda: _fresh(functions.poisson, key, torch.float64, lam=rate).to(rate.dtype), rate
    )


def _binomial(count: Tensor, p: Tensor, generator: Source = None) -> Tensor:
    key = next_key(generator)
    return _fresh(functions.binomial, key, torch.float64, n=count, p=p).to(count.dtype)


def _gamma(shape: Tensor, generator: Source = None) -> Tensor:
    key, slope = next_key(generator), torch._standard_gamma_grad
    return _tied(lambda: _fresh(functions.gamma, key, shape=shape), shape, slope=slope)


def _bernoulli(x: Tensor, p: float | Tensor = 0.5, *, generator: Source = None) -> Tensor:
    return _fill(x, functions.bernoulli, next_key(generator), p=p)


def _bernoulli_of(p: Tensor, *, generator: Source = None) -> Tensor:
    key = next_key(generator)
    return _tied(lambda: _fresh(functions.bernoulli, key, p=p), p)


def _integers(
    x: Tensor, low: int = 0, high: int | None = None, *, generator: Source = None
) -> Tensor:
    if x.dtype == torch.bool:
        narrow = torch.empty_like(x, dtype=torch.uint8)
        return x.copy_(_integers(narrow, low, 2 if high is None else high, generator=generator))
    if high is not None:
        greatest = high - 1
    elif x.is_floating_point():
        greatest = int(2 / torch.finfo(x.dtype).eps)
    else:
        greatest = torch.iinfo(x.dtype).max
    if greatest < low:
        raise RuntimeError(f"random_ needs from below to, but got {low} and {greatest + 1}")
    return _fill(x, functions.integers, next_key(generator), low=low, high=greatest, endpoint=True)


def _integers_below(x: Tensor, high: int, *, generator: Source = None) -> Tensor:
    return _integers(x, 0, high, generator=generator)


def _permutation(n: int, *, generator: Source = None, out: Tensor) -> Tensor:
    if n < 0:
        raise RuntimeError(f"n must be 0 or more, not {n}")
    return _fill(out.resize_(n), functions.permutation, next_key(generator), n=max(n, 1))


def _on_whole_rows(function: Function) -> Function:
    """A row may span ranks, so a DTensor is gathered and the result is replicated."""

    def run(rows: Any, *args: Any, **kwargs: Any) -> Any:
        values = function(_whole(rows.detach()), *args, **kwargs)
        return type(rows).from_local(values, rows.device_mesh) if is_dtensor(rows) else values

    return run


@_on_whole_rows
def _dirichlet(alpha: Tensor, generator: Source = None) -> Tensor:
    return _fresh(functions.dirichlet, next_key(generator), alpha=alpha)


@_on_whole_rows
def _multinomial(
    weights: Tensor, count: int, replacement: bool = False, *, generator: Source = None
) -> Tensor:
    if weights.ndim not in (1, 2) or not weights.is_floating_point() or count < 1:
        raise RuntimeError("multinomial takes floats with 1 or 2 axes, and 1 sample or more")
    key = next_key(generator)
    picks = weights.new_empty((*weights.shape[:-1], count), dtype=torch.int64)
    if not replacement or count == 1:
        return _fill(picks, functions.choice, key, p=weights)
    if count <= FEW_PICKS or count * weights.numel() <= FEW_WEIGHINGS:
        _fill(picks.unsqueeze(-1), functions.choice, key, p=weights.unsqueeze(-2))
    elif not has_no_values(weights):
        rows = weights.cpu().double().view(-1, weights.shape[-1]).numpy()
        for number, row in enumerate(picks.view(-1, count)):
            _fill(row, functions.discrete, key.fold_in(number), weights=rows[number])
    return picks


def _dropout(x: Tensor, p: float, train: bool, inplace: bool = False) -> Tensor:
    return dropout(x, p, train, inplace, key=next_key())


def _kept(x: Tensor, keep: float, generator: Source = None) -> tuple[Tensor, Tensor]:
    mask = _bernoulli(torch.empty_like(x, dtype=torch.bool), keep, generator=generator)
    return torch.where(mask, x * (1 / keep if keep else 0), 0), mask


def _fused_dropout(x: Tensor, keep: float, generator: Source = None) -> tuple[Tensor, Tensor]:
    values, mask = _kept(x, keep, generator)
    return values, mask.to(torch.uint8)


def _slopes(
    x: Tensor,
    noise: Tensor,
    lower: float = 1 / 8,
    upper: float = 1 / 3,
    training: bool = True,
    generator: Source = None,
) -> Tensor:
    drawn = _uniform(torch.empty_like(x), lower, upper, generator=generator)
    slopes = torch.where(x <= 0, drawn, 1)
    noise.copy_(slopes)
    return slopes


def _rrelu(x: Tensor, *args: Any) -> Tensor:
    return x * _slopes(x, *args)


NORMALS = ("normal.Tensor_float", "normal.float_Tensor", "normal.Tensor_Tensor")
DRAWS: dict[str, Function] = {
    "uniform_": _uniform,
    "normal_": _normal,
    **dict.fromkeys(NORMALS, _normal_of),
    **{f"{name}_out": _with_out(_normal_of) for name in NORMALS},
    "log_normal_": _log_normal,
    "cauchy_": _cauchy,
    "exponential_": _exponential,
    "geometric_": _geometric,
    "poisson": _poisson,
    "binomial": _binomial,
    "_standard_gamma": _gamma,
    "_sample_dirichlet": _dirichlet,
    "bernoulli": _bernoulli_of,
    "bernoulli.out": _with_out(_bernoulli_of),
    "bernoulli_.float": _bernoulli,
    "bernoulli_.Tensor": _bernoulli,
    "random_": _integers,
    "random_.from": _integers,
    "random_.to": _integers_below,
    "randperm.generator_out": _permutation,
    "multinomial": _multinomial,
    "multinomial.out": _with_out(_multinomial),
    "dropout": _dropout,
    "dropout_": lambda x, p, train: _dropout(x, p, train, inplace=True),
    "native_dropout": lambda x, p, train: _kept(x, 1 - p),
    "_fused_dropout": _fused_dropout,
    "rrelu_with_noise": _rrelu,
    "rrelu_with_noise.out": _with_out(_rrelu),
    "rrelu_with_noise_": lambda x, *args: x.mul_(_slopes(x, *args)),
}
