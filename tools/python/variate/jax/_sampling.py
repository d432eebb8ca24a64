"""What every distribution's function does while it is traced."""

from typing import Any, NoReturn

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arrays, _core, _dtypes
from .._catalogue import FAMILIES, ParamInfo
from .._dtypes import DType
from .._sampling import Options, Size, lengths, with_length_read
from . import _calls, _keys

Parameter = ArrayLike | jax.Array


def _is_operand(info: ParamInfo, value: object) -> bool:
    if info["needs_host"] and isinstance(value, jax.core.Tracer):
        raise ValueError(f"{info['name']} is prepared on the host; give it as a NumPy array")
    return isinstance(value, jax.Array) and not info["needs_host"] and not info["choices"]


def _host_value(info: ParamInfo, value: Any) -> NDArray[Any]:
    if info["choices"]:
        value = info["choices"].index(value) if isinstance(value, str) else bool(value)
    elif isinstance(value, int) and not -(2**63) <= value < 2**64:
        value = float(value)
    return _arrays.host_values(value, info["name"])


def _outline(info: ParamInfo, value: Any) -> object:
    if _is_operand(info, value):
        return _core.Placeholder(value.shape)
    return np.asarray(value) if isinstance(value, jax.Array) else value


def _dtype_name(family: int, dtype: DType | None, options: Options) -> str:
    if dtype is None:
        dtype = _dtypes.LONG_NAMES[_core.default_dtype(family, options)]
    name = _dtypes.name_of(dtype)
    if jax.dtypes.canonicalize_dtype(name).name != name:
        raise ValueError(f"JAX has no {name} here; set jax_enable_x64, or ask for 32 bits")
    return name


@jax.custom_jvp
def _without_derivative(value: jax.Array) -> jax.Array:
    return value


@_without_derivative.defjvp
def _refuse_derivative(*_: object) -> NoReturn:
    raise ValueError(
        "a real draw cannot be differentiated by its parameters; write loc + scale * normal(key), "
        "or pass them through jax.lax.stop_gradient"
    )


def _operand(value: Any, rank: int) -> jax.Array:
    """Adds leading axes up to `rank`, so that the axes which vmap adds line up."""
    return jnp.expand_dims(value, range(rank - value.ndim))


def sample(
    family: int,
    key: _keys.AnyKey,
    params: tuple[object, ...],
    size: Size | None,
    dtype: DType | None,
    options: Options,
    markers: bool,
) -> jax.Array:
    if size is None and options[1] is not None:
        raise ValueError("a shard needs the shape of its own part; give size")
    entry = FAMILIES[family]
    constant = jax.lax.stop_gradient if entry["discrete"] else _without_derivative
    # Outside jit either gives the value itself, which may be a Python number.
    params = tuple(
        jnp.asarray(constant(value)) if isinstance(value, jax.core.Tracer) else value
        for value in params
    )
    params = with_length_read(family, params)
    given = list(zip(entry["parameters"], params, strict=True))
    keys = _keys.key(key)
    outline = tuple(_outline(info, value) for info, value in given)
    size = None if size is None else lengths(size)
    shape = _core.output_shape(family, outline, size, keys.shape[:-1])
    dtype_name = _dtype_name(family, dtype, options)
    sample_rank = len(shape) - (entry["sample"] in ("vector", "ordering"))
    if keys.shape[:-1] != shape[:sample_rank][: keys.ndim - 1]:
        raise ValueError(
            f"keys of shape {keys.shape[:-1]} do not match the leading axes of an output of shape "
            f"{shape}; give one key, or one for each row"
        )
    _core.check(family, outline, _dtypes.SHORT_NAMES[dtype_name], shape, options, keys.shape[:-1])

    host_params, operands = {}, {}
    for place, (info, value) in enumerate(given):
        if _is_operand(info, value):
            operands[place] = _operand(value, sample_rank + info["rank"])
        elif value is not None:
            host_params[info["name"]] = _host_value(info, value)
    return _calls.fill(
        entry["name"], keys, host_params, operands, shape, dtype_name, options, markers
    )
