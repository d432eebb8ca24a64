"""Runs an eager call as one compiled program, which later calls of the same form reuse.

A form is all of a call but its key, its JAX arrays' elements and its numbers. The first numbers
are compiled in, which saves sending them. Any others go to a second program, as an operand.
"""

import functools
import math
import struct
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

import jax
import numpy as np

from .._catalogue import FAMILIES, ParamInfo
from .._dtypes import DType
from .._sampling import Options, Size, with_length_read
from . import _calls, _keys, _sampling
from ._fingerprints import fingerprint
from ._partitions import OutSharding
from ._tracing import is_eager

Program: TypeAlias = Callable[..., jax.Array]

CACHE_SIZE = 512
FLOATS = frozenset([float, np.float64, np.float32])
INTEGERS = frozenset([int, np.int64, np.int32])
# Toward the ends of float32's range, the host accepts and rescales numbers that a kernel rejects.
LEAST, GREATEST = 2.0**-60, 2.0**60


def _may_vary(info: ParamInfo) -> bool:
    return not (info["rank"] or info["choices"] or info["is_length"] or info["needs_host"])


@functools.cache
def _params(family: int) -> list[tuple[ParamInfo, bool]]:
    return [(info, _may_vary(info)) for info in FAMILIES[family]["parameters"]]


@functools.cache
def _has_length(family: int) -> bool:
    return any(info["is_length"] for info in FAMILIES[family]["parameters"])


def _code(value: Any) -> str:
    """The struct module's code for a number that an operand can carry, or else nothing."""
    kind = type(value)
    if kind in FLOATS:
        size = abs(value)
        return "d" if LEAST <= size <= GREATEST or size in (0, math.inf) else ""
    if kind in INTEGERS and -(2**63) <= value < 2**64:
        return "q" if value < 2**63 else "Q"
    return ""


@functools.lru_cache(CACHE_SIZE)
def _program(fill: _calls.Fill) -> Program:
    def draw(key: Any, *operands: jax.Array) -> Any:
        return _calls.fill(fill, _keys.traced_key(key), *operands)

    return jax.jit(draw)


class _Form:
    """What the calls of one form have prepared so far."""

    first: tuple[bytes, Program] | None = None
    later: tuple[_sampling.Draw, Program] | None = None


@functools.lru_cache(CACHE_SIZE)
def _form(_: Hashable) -> _Form:
    return _Form()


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
    if not is_eager() or (type(options[0]) is not int and isinstance(options[0], jax.Array)):
        return _sampling.sample(
            family, key, params, size, dtype, options, markers, log_prob, sharding
        )
    if _has_length(family):
        params = with_length_read(family, params)
    words = _keys.as_argument(key)
    codes = ""
    numbers: dict[int, object] = {}
    operands: list[Any] = []
    marks: list[Hashable] = []
    try:
        for place, (info, may_vary) in enumerate(_params(family)):
            value: Any = params[place]
            if may_vary and (code := _code(value)):
                codes += code
                numbers[place] = value
                marks.append((code,))
            elif _sampling.is_operand(info, value):
                operands.append(value)
                marks.append(("operand", value.shape))
            else:
                marks.append(fingerprint(value))
        static = fingerprint((size, dtype, *options, 1 if markers else 0, 1 if log_prob else 0))
        form = _form(
            (family, type(words), words.shape, jax.enable_x64.value, static, sharding, *marks)
        )
    except TypeError:
        return _sampling.sample(
            family, key, params, size, dtype, options, markers, log_prob, sharding
        )

    bits = struct.pack(codes, *numbers.values())
    if form.first is not None and form.first[0] == bits:
        return form.first[1](words, *operands)
    if form.later is None:
        keys_shape = jax.eval_shape(_keys.traced_key, words).shape[:-1]
        draw = _sampling.prepare(family, keys_shape, params, size, dtype, options)
        # A table is made from the numbers on the host.
        if form.first is None or "table" in marks:
            program = _program(
                _sampling.describe(draw, params, options, markers, log_prob, {}, sharding)
            )
            form.first = bits, program
            return program(words, *operands)
        carried = dict(zip(numbers, codes, strict=True))
        fill = _sampling.describe(draw, params, options, markers, log_prob, carried, sharding)
        form.later = draw, _program(fill)
    draw, program = form.later
    draw.check(_sampling.outline(family, params) if operands else params, options)
    return program(words, *operands, np.frombuffer(bits, np.uint32))
