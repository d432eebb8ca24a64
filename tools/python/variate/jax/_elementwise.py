"""An elementwise function as the custom call that `run_map` in binding/xla_targets.cpp reads."""

import functools
from collections.abc import Sequence
from typing import Any, NoReturn

import jax
import jax.numpy as jnp

from .. import _core
from .._element_call import Call, Outline, Shape
from .._keys import word
from . import _calls, _keys
from ._partitions import result_type
from ._tracing import is_eager


@functools.cache
def _number(traced: _core.Specialization, algorithm: _core.Algorithm) -> int:
    """The cache keeps both for good, as a compiled program may call them at any time."""
    return traced.keep_for_xla(algorithm)


def available(dtype: str) -> str:
    return jax.dtypes.canonicalize_dtype(dtype).name


def keys_shape(key: Any) -> Shape:
    return tuple(_keys.key(key).shape[:-1])


def settled(results: Any) -> Any:
    """Waits for an eager call, whose kernel is traced as it runs, from globals that may change."""
    return jax.block_until_ready(results) if is_eager() else results  # type: ignore[no-untyped-call]


@jax.custom_jvp
def _without_derivative(array: jax.Array) -> jax.Array:
    return array


@_without_derivative.defjvp
def _refuse_derivative(*_: object) -> NoReturn:
    raise ValueError(
        "an elementwise function has no derivative; pass its inputs through jax.lax.stop_gradient, "
        "or write it with variate.distribution"
    )


def _check_available(dtype: str) -> None:
    if available(dtype) != dtype:
        raise ValueError(f"JAX has no {dtype} here; set jax_enable_x64, or use 32 bits")


def _words(call: Call, outline: Outline, result_rank: int) -> bytes:
    words = [result_rank, len(outline.shape), *outline.shape, word(call.first, "first")]
    words.append(call.shard is not None)
    for lengths in call.shard or ():
        words += [len(lengths), *(word(each, "a shard's length") for each in lengths)]
    words.append(call.key is not None)
    for dtype, bits in outline.inputs:
        words += [0] if bits is None else [1, dtype, bits]
    return _calls._words(*words)


def run(
    call: Call, outline: Outline, algorithm: _core.Algorithm, shape: Shape, dtypes: Sequence[str]
) -> Any:
    if call.device is not None:
        raise ValueError("JAX decides the device of its arrays; leave device out")
    arrays = [each.value for each in call.arguments if each.is_array]
    for dtype in [*dtypes, *(array.dtype.name for array in arrays)]:
        _check_available(dtype)
    # Leading axes are added, so that the axes which vmap adds line up.
    rank = len(outline.shape)
    operands = [jnp.expand_dims(array, range(rank - array.ndim)) for array in arrays]
    operands = [_without_derivative(x) if isinstance(x, jax.core.Tracer) else x for x in operands]
    if call.key is not None:
        operands.insert(0, _keys.key(call.key))
    results = [result_type(shape, dtype, *operands) for dtype in dtypes]
    target = jax.ffi.ffi_call("variate_map_v1", results, vmap_method="expand_dims")
    function = f"{call.name}#{_number(outline.traced, algorithm)}"
    return settled(target(*operands, function=function, words=_words(call, outline, len(shape))))
