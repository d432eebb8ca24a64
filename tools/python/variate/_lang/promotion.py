"""The types of results, which NumPy is asked for."""

import functools
from typing import Any, TypeAlias

import numpy as np

from .._dtypes import FROM_ML_DTYPES

# A dtype's name, or for a weak value Python's own bool, int or float.
Kind: TypeAlias = str | type
Bounds: TypeAlias = tuple[int, int]

WEAK = (bool, int, float)
INT32: Bounds = (-(2**31), 2**31 - 1)
INT64: Bounds = (-(2**63), 2**63 - 1)


def is_float(kind: Kind) -> bool:
    return kind is float or (isinstance(kind, str) and "float" in kind)


def is_integer(kind: Kind) -> bool:
    return kind is int or (isinstance(kind, str) and "int" in kind)


@functools.cache
def bounds_of(dtype: str) -> Bounds:
    return (0, 1) if dtype == "bool" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))


def contains(outer: Bounds, inner: Bounds) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def narrowest(*bounds: Bounds) -> str:
    return "int32" if all(contains(INT32, each) for each in bounds) else "int64"


def describe(kind: Kind) -> str:
    return kind if isinstance(kind, str) else f"a Python {kind.__name__}"


def _for_numpy(kind: Kind) -> Any:
    if kind in FROM_ML_DTYPES:
        return np.dtype(np.float16)
    return kind if kind in (int, float) else np.dtype(kind)


def _from_numpy(dtype: np.dtype[Any], kinds: tuple[Kind, ...]) -> Kind:
    """Weak operands give a weak result, and float16 stands for the floats that NumPy lacks."""
    if all(kind in WEAK for kind in kinds):
        return {"b": bool, "f": float}.get(dtype.kind, int)
    narrow = {kind for kind in kinds if kind in FROM_ML_DTYPES or kind == "float16"}
    if dtype == np.float16 and narrow:
        return narrow.pop() if len(narrow) == 1 else "float32"
    return dtype.name


@functools.cache
def common(*kinds: Kind) -> Kind:
    examples = [kind() if isinstance(kind, type) else _for_numpy(kind) for kind in kinds]
    return _from_numpy(np.result_type(*examples), kinds)


@functools.cache
def computed_in(function: np.ufunc, *kinds: Kind) -> Kind | None:
    """What NumPy converts the operands to, or None if it has no such operation."""
    is_logical = function in (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert)
    if all(kind in WEAK for kind in kinds) and not is_logical:
        kinds = tuple(int if kind is bool else kind for kind in kinds)
    try:
        dtypes = function.resolve_dtypes((*map(_for_numpy, kinds), None))
    except TypeError:
        return None
    return _from_numpy(dtypes[0], kinds)
