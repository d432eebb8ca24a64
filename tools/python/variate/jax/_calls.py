"""The custom calls of binding/xla_targets.cpp, and the form of their attributes."""

import hashlib
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from numpy.typing import NDArray

from .. import _core, _dtypes
from .._catalogue import DEFAULT_ENGINE
from .._sampling import Options

for _name, _platform, _handler in _core.xla_targets():
    jax.ffi.register_ffi_target(_name, _handler, platform=_platform)


NUMBER_DTYPES = {"d": b"f64", "q": b"i64", "Q": b"u64"}


class Fill(NamedTuple):
    """All that is static in a call of `fill`."""

    shape: tuple[int, ...]
    dtype: str
    markers: bool
    log_prob: bool
    ranks: tuple[int, ...]
    """For each parameter in an operand: the axes of the samples, and its own."""
    attributes: tuple[tuple[str, bytes | str], ...]


def _words(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}Q", *numbers)


def _counted(numbers: Sequence[int]) -> bytes:
    return _words(len(numbers), *numbers)


def _result(shape: Sequence[int], dtype: str, *operands: jax.Array) -> jax.ShapeDtypeStruct:
    """Inside shard_map it varies over the mesh as its operands do, or gradients sum wrongly."""
    axes = [jax.typeof(operand).manual_axis_type.varying for operand in operands]
    mesh: dict[str, object] = {}
    if varying := frozenset().union(*axes):
        whole = jax.P()  # type: ignore[no-untyped-call]
        kind = jax.sharding.ManualAxisType(varying=varying)  # type: ignore[no-untyped-call]
        sharding = jax.NamedSharding(jax.sharding.get_abstract_mesh(), whole)
        mesh = {"sharding": sharding, "manual_axis_type": kind}
    return jax.ShapeDtypeStruct(shape, jnp.dtype(dtype), **mesh)  # type: ignore[no-untyped-call]


def _host_attributes(name: str, params: dict[str, NDArray[Any]]) -> dict[str, bytes]:
    attributes = {"distribution": name.encode()}
    for param, array in params.items():
        dtype = _dtypes.SHORT_NAMES[array.dtype.name].encode()
        attributes[f"param_{param}"] = dtype + _counted(array.shape) + array.tobytes()
    digest = hashlib.sha256()
    for attribute, value in attributes.items():
        digest.update(attribute.encode() + _words(len(value)) + value)
    return {**attributes, "digest": digest.hexdigest().encode()}


def fill_attributes(
    name: str,
    host_params: dict[str, NDArray[Any]],
    places: Sequence[int],
    numbers: dict[int, str],
    options: Options,
) -> tuple[tuple[str, bytes | str], ...]:
    """The parameters at `places` have an operand each. Those of `numbers` share the last one."""
    first, shard, engine, math = options
    whole, origin = shard or ((), ())
    words = _counted(places) + _words(first, len(whole)) + _counted(whole) + _counted(origin)
    attributes: dict[str, bytes | str] = {
        "words": words,
        "engine": engine or DEFAULT_ENGINE,
        "math": math,
        **_host_attributes(name, host_params),
    }
    if numbers:
        dtypes = b"".join(NUMBER_DTYPES[code] for code in numbers.values())
        attributes["numbers"] = _counted(list(numbers)) + dtypes
    return tuple(attributes.items())


def fill(static: Fill, keys: jax.Array, *operands: jax.Array) -> Any:
    # Leading axes are added, so that the axes which vmap adds line up.
    params = [
        jnp.expand_dims(operand, range(rank - operand.ndim))
        for operand, rank in zip(operands, static.ranks, strict=False)
    ]
    # vmap gives what it does not map an axis of 1. That suits a parameter, but each row needs a
    # key, so the keys are made to depend on the parameters. XLA folds the dependence away.
    for param in params:
        keys = jnp.where(jnp.any(param), keys, keys)
    results = [_result(static.shape, static.dtype, keys, *params)]
    if static.markers:
        results.append(_result((), "uint32", keys, *params))
    attributes = dict(static.attributes)
    if static.log_prob:
        results.append(_result(static.shape, "float32", keys, *params))
        attributes["log_prob"] = "last"
    call = jax.ffi.ffi_call("variate_fill_v1", results, vmap_method="expand_dims")
    made = call(keys, *params, *operands[len(params) :], **attributes)
    return (made[0], made[-1]) if static.log_prob else made[0]


def derive(keys: jax.Array, data: jax.Array, purpose: str) -> jax.Array:
    """The leading axes of the keys and of the data's pairs of words broadcast."""
    shape = jnp.broadcast_shapes(keys.shape[:-1], data.shape[:-1])
    result = _result((*shape, 4), "uint32", keys, data)
    call = jax.ffi.ffi_call("variate_derive_v1", result, vmap_method="broadcast_all")
    return call(
        jnp.broadcast_to(keys, result.shape), jnp.broadcast_to(data, (*shape, 2)), purpose=purpose
    )
