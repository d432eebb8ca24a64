"""The custom calls of binding/xla_targets.cpp, and the form of their attributes."""

import hashlib
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .. import _core, _dtypes
from .._catalogue import DEFAULT_ENGINE
from .._sampling import Options
from . import _partitions
from ._partitions import OutSharding, Part, Shape, result_type

for _name, _platform, _handler in _core.xla_targets():
    jax.ffi.register_ffi_target(_name, _handler, platform=_platform)


NUMBER_DTYPES = {"d": b"f64", "q": b"i64", "Q": b"u64"}


class Param(NamedTuple):
    """A parameter that is an operand, or an array that may become one."""

    place: int
    name: str
    rank: int | None
    """How many of its last axes belong to one sample. None if it serves all samples alike."""


class HostArray(NamedTuple):
    """A parameter on the host that differs between samples."""

    param: Param
    shape: Shape
    dtype: str
    data: bytes


class Fill(NamedTuple):
    """All that is static in a call of `fill`.

    Its operands are the keys, those of `params`, the numbers if any, and `first` if that is None.
    """

    shape: Shape
    dtype: str
    markers: bool
    log_prob: bool
    sample_rank: int
    """How many of the leading axes count the samples."""
    params: tuple[Param, ...]
    arrays: tuple[HostArray, ...]
    first: int | None
    shard: tuple[Shape, Shape] | None
    attributes: tuple[tuple[str, bytes | str], ...]
    sharding: OutSharding = None

    @property
    def dtypes(self) -> tuple[str, ...]:
        return (self.dtype, "float32") if self.log_prob else (self.dtype,)

    @property
    def free_rank(self) -> int:
        return len(self.shape)

    def batch_ranks(self, keys_rank: int) -> list[int | None]:
        others = ("numbers" in dict(self.attributes)) + (self.first is None)
        ranks = [None if param.rank is None else self.sample_rank for param in self.params]
        return [keys_rank - 1, *ranks, *[None] * others]

    def mapped(self, length: int) -> Self:
        shard = self.shard and ((length, *self.shard[0]), (0, *self.shard[1]))
        shape = (length, *self.shape)
        return self._replace(shape=shape, sample_rank=self.sample_rank + 1, shard=shard)

    def run(self, part: Part | None, *operands: jax.Array) -> list[jax.Array]:
        keys, *rest = operands
        attributes = dict(self.attributes)
        places = [param.place for param in self.params]
        position = [rest.pop()] if self.first is None else []
        shape, (whole, origin) = self.shape, self.shard or ((), ())
        if part is not None:
            shape, (whole, origin) = part.shape, self.shard or (shape, (0,) * len(shape))
            position = (position or [jnp.zeros(2, jnp.uint32)]) + _origin(self.shape, part)
            # Parameters must agree on whether they cover the part or the whole.
            for array in self.arrays if self.params or self.shard else ():
                rest.insert(len(places), self._cut(array, part))
                places.append(array.param.place)
                if array.dtype != "float32":
                    attributes[f"wide_{array.param.name}"] = _dtypes.SHORT_NAMES[array.dtype]
        if position:
            rest.append(jnp.concatenate(position))
            attributes["position"] = "last"
        words = _counted(places) + _words(self.first or 0, len(whole))
        attributes["words"] = words + _counted(whole) + _counted(origin)
        results = [result_type(shape, dtype, *operands) for dtype in self.dtypes]
        if self.markers:
            results.insert(1, result_type((), "uint32", *operands))
        if self.log_prob:
            attributes["log_prob"] = "last"
        made = jax.ffi.ffi_call("variate_fill_v1", results)(keys, *rest, **attributes)
        return [made[0], made[-1]] if self.log_prob else [made[0]]

    def _cut(self, array: HostArray, part: Part) -> jax.Array:
        """The entries for that part. Those of 64 bits are in pairs of words."""
        words = np.frombuffer(array.data, np.float32 if array.dtype == "float32" else np.uint32)
        entries = jnp.asarray(words.reshape(*array.shape, -1))
        batch = array.shape[: len(array.shape) - (array.param.rank or 0)]
        for own, length in enumerate(batch):
            axis = self.sample_rank - len(batch) + own
            if (place := part.places[axis]) is not None and length == self.shape[axis]:
                cut = part.shape[axis]
                entries = jax.lax.dynamic_slice_in_dim(entries, place * cut, cut, own)
        return entries.reshape(*entries.shape[:-2], -1)


def _origin(shape: Shape, part: Part) -> list[jax.Array]:
    """A pair of words for each axis. They come from a table, since JAX may lack 64-bit products."""
    pairs = []
    for whole, length, place in zip(shape, part.shape, part.places, strict=True):
        starts = np.array(range(0, whole, length), np.uint64).view(np.uint32).reshape(-1, 2)
        pairs.append(jnp.asarray(starts)[0 if place is None else place])
    return pairs


class Derivation(NamedTuple):
    """A call of `derive`. The last axis of its result holds a key."""

    shape: Shape
    purpose: str

    @property
    def dtypes(self) -> tuple[str, ...]:
        return ("uint32",)

    @property
    def free_rank(self) -> int:
        return len(self.shape) - 1

    def batch_ranks(self, keys_rank: int) -> list[int | None]:
        return [self.free_rank] * 2

    def mapped(self, length: int) -> Self:
        return self._replace(shape=(length, *self.shape))

    def run(self, part: Part | None, *operands: jax.Array) -> list[jax.Array]:
        shape = self.shape if part is None else part.shape
        call = jax.ffi.ffi_call("variate_derive_v1", result_type(shape, "uint32", *operands))
        whole = [jnp.broadcast_to(each, (*shape[:-1], each.shape[-1])) for each in operands]
        return [call(*whole, purpose=self.purpose)]


def _words(*numbers: int) -> bytes:
    return struct.pack(f"={len(numbers)}Q", *numbers)


def _counted(numbers: Sequence[int]) -> bytes:
    return _words(len(numbers), *numbers)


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
    name: str, host_params: dict[str, NDArray[Any]], numbers: dict[int, str], options: Options
) -> tuple[tuple[str, bytes | str], ...]:
    """The parameters of `numbers` share an operand."""
    _, _, engine, math = options
    attributes: dict[str, bytes | str] = {
        "engine": engine or DEFAULT_ENGINE,
        "math": math,
        **_host_attributes(name, host_params),
    }
    if numbers:
        dtypes = b"".join(NUMBER_DTYPES[code] for code in numbers.values())
        attributes["numbers"] = _counted(list(numbers)) + dtypes
    return tuple(attributes.items())


def _with_rank(operand: jax.Array, rank: int) -> jax.Array:
    """Adds leading axes, so that those of the result and those that vmap adds line up."""
    return jnp.expand_dims(operand, range(rank - operand.ndim))


def fill(static: Fill, keys: jax.Array, *operands: jax.Array) -> Any:
    """Every draw passes through here."""
    params = [
        operand if param.rank is None else _with_rank(operand, static.sample_rank + param.rank)
        for operand, param in zip(operands, static.params, strict=False)
    ]
    call, others = static._replace(sharding=None), operands[len(params) :]
    made = _partitions.apply(call, keys, *params, *others, sharding=static.sharding)
    return tuple(made) if static.log_prob else made[0]


def derive(keys: jax.Array, data: jax.Array, purpose: str) -> jax.Array:
    """The leading axes of the keys and of the data's pairs of words broadcast."""
    shape = (*jnp.broadcast_shapes(keys.shape[:-1], data.shape[:-1]), 4)
    operands = _with_rank(keys, len(shape)), _with_rank(data, len(shape))
    return _partitions.apply(Derivation(shape, purpose), *operands)[0]
