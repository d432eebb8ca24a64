"""What every distribution's function does while it is traced."""

import math
import operator
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _arrays, _core, _dtypes, _gradients
from .._catalogue import FAMILIES, ParamInfo, label_of
from .._dtypes import DType
from .._sampling import SAMPLE_AXES, Options, Size, lengths, stand_in, with_length_read
from . import _calls, _keys
from ._derivatives import differentiable
from ._partitions import OutSharding

Parameter = ArrayLike | jax.Array


class Draw(NamedTuple):
    """The output of a call, which does not depend on its parameters' values."""

    family: int
    keys_shape: tuple[int, ...]
    shape: tuple[int, ...]
    dtype: str
    sample_rank: int

    def check(self, outlined: tuple[object, ...], options: Options) -> None:
        dtype = _dtypes.SHORT_NAMES[self.dtype]
        _core.check(self.family, outlined, dtype, self.shape, options, self.keys_shape)


def is_operand(info: ParamInfo, value: object) -> bool:
    if info["needs_host"]:  # What is known is compiled in, so that its table is made only once.
        return isinstance(value, jax.core.Tracer)
    return isinstance(value, jax.Array) and not info["choices"]


def _host_value(info: ParamInfo, value: Any) -> NDArray[Any]:
    if info["choices"]:
        value = info["choices"].index(value) if isinstance(value, str) else bool(value)
    elif isinstance(value, int) and not -(2**63) <= value < 2**64:
        value = float(value)
    return _arrays.host_values(value, info["name"])


def _outline(info: ParamInfo, value: Any) -> object:
    if is_operand(info, value) and info["needs_host"]:
        return stand_in(info, value.shape)
    if is_operand(info, value):
        return _core.Placeholder(value.shape)
    return np.asarray(value) if isinstance(value, jax.Array) else value


def outline(family: int, params: tuple[object, ...]) -> tuple[object, ...]:
    """Replaces each operand by its shape."""
    return tuple(map(_outline, FAMILIES[family]["parameters"], params))


def _dtype_name(family: int, dtype: DType | None, options: Options) -> str:
    if dtype is None:
        dtype = _dtypes.LONG_NAMES[_core.default_dtype(family, options)]
    name = _dtypes.name_of(dtype)
    if jax.dtypes.canonicalize_dtype(name).name != name:
        raise ValueError(f"JAX has no {name} here; set jax_enable_x64, or ask for 32 bits")
    return name


def prepare(
    family: int,
    keys_shape: tuple[int, ...],
    params: tuple[object, ...],
    size: Size | None,
    dtype: DType | None,
    options: Options,
) -> Draw:
    """Checks all that the host can."""
    if size is None and options[1] is not None:
        raise ValueError("a shard needs the shape of its own part; give size")
    outlined = outline(family, params)
    size = None if size is None else lengths(size)
    shape = _core.output_shape(family, outlined, size, keys_shape)
    dtype_name = _dtype_name(family, dtype, options)
    sample_rank = len(shape) - SAMPLE_AXES.get(FAMILIES[family]["sample"], 0)
    if keys_shape != shape[:sample_rank][: len(keys_shape)]:
        raise ValueError(
            f"keys of shape {keys_shape} do not match the leading axes of an output of shape "
            f"{shape}; give one key, or one for each row"
        )
    draw = Draw(family, keys_shape, shape, dtype_name, sample_rank)
    draw.check(outlined, options)
    return draw


def describe(
    draw: Draw,
    params: tuple[object, ...],
    options: Options,
    markers: bool,
    log_prob: bool | None,
    numbers: dict[int, str],
    sharding: OutSharding = None,
) -> _calls.Fill:
    """`numbers` has the place and the struct code of each number that is not compiled in."""
    entry = FAMILIES[draw.family]
    host_params, operands, arrays = {}, [], []
    for place, (info, value) in enumerate(zip(entry["parameters"], params, strict=True)):
        are_weights = info["needs_host"] and info["rank"] == 1
        param = _calls.Param(place, info["name"], None if are_weights else info["rank"])
        if is_operand(info, value):
            operands.append(param)
        elif isinstance(value, _core.Law):
            table = value.table(_dtypes.SHORT_NAMES[draw.dtype])
            word = np.uint64 if draw.dtype == "float64" else np.uint32
            host_params[info["name"]] = np.frombuffer(table, word)
        elif value is not None and place not in numbers:
            array = host_params[info["name"]] = _host_value(info, value)
            if not are_weights and math.prod(array.shape[: array.ndim - info["rank"]]) > 1:
                data = array.tobytes()
                arrays.append(_calls.HostArray(param, array.shape, array.dtype.name, data))
    first, shard, _, _ = options
    return _calls.Fill(
        shape=draw.shape,
        dtype=draw.dtype,
        markers=bool(markers),
        log_prob=bool(log_prob),
        sample_rank=draw.sample_rank,
        params=tuple(operands),
        arrays=tuple(arrays),
        first=None if isinstance(first, jax.Array) else operator.index(first),
        shard=(lengths(shard[0]), lengths(shard[1])) if shard and len(shard[0]) else None,
        attributes=_calls.fill_attributes(label_of(draw.family), host_params, numbers, options),
        sharding=sharding,
    )


def _first_words(first: jax.Array) -> jax.Array:
    if first.ndim > 0 or not jnp.issubdtype(first.dtype, jnp.integer):
        raise TypeError(f"first must be an integer, not {first.dtype} of the shape {first.shape}")
    words: jax.Array = _keys.halves(first)
    return words


def gathered(value: Any) -> Any:
    """A list that holds a traced number becomes an array."""
    leaves = jax.tree.leaves(value) if isinstance(value, (list, tuple)) else ()
    is_traced = any(isinstance(leaf, jax.core.Tracer) for leaf in leaves)
    return jnp.asarray(value) if is_traced else value


def sample(
    family: int,
    key: _keys.AnyKey,
    params: tuple[object, ...],
    size: Size | None,
    dtype: DType | None,
    options: Options,
    markers: bool,
    log_prob: bool | None,
    sharding: OutSharding = None,
) -> Any:
    params = with_length_read(family, tuple(map(gathered, params)))
    keys = _keys.key(key)
    first: Any = options[0]
    known = (0, *options[1:]) if isinstance(first, jax.Array) else options
    draw = prepare(family, keys.shape[:-1], params, size, dtype, known)

    def fill(other: int, values: tuple[object, ...], keys: jax.Array, first: Any) -> Any:
        here = (first, *options[1:])
        given: Any = zip(FAMILIES[other]["parameters"], values, strict=True)
        operands = [value for info, value in given if is_operand(info, value)]
        firsts = [_first_words(first)] if isinstance(first, jax.Array) else []
        own = draw._replace(family=other)
        if other != family:  # This is where a user's sampler may turn out to have no derivative.
            own.check(outline(other, values), known)
        static = describe(own, values, here, markers, log_prob, {}, sharding)
        return _calls.fill(static, keys, *operands, *firsts)

    if not any(isinstance(value, jax.core.Tracer) for value in params):
        return fill(family, params, keys, first)
    if _gradients.is_constant(family, draw.dtype) and not log_prob:
        # Outside jit this gives the value itself, which may be a Python number.
        held = [
            jnp.asarray(jax.lax.stop_gradient(each)) if isinstance(each, jax.core.Tracer) else each
            for each in params
        ]
        return fill(family, tuple(held), keys, first)
    if options[1] is not None:
        params = _gradients.in_part(family, params, draw.shape, lengths(options[1][1]))
    return differentiable(fill, family, params, keys, first)
