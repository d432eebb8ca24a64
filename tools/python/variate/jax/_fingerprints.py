"""Hashable stand-ins for static arguments, which are equal only if the arguments mean the same."""

from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

import jax
import numpy as np

from .. import Array, _core

SELF_EVIDENT = frozenset([int, str, type(None)])
# An Array never changes, so it is read once.
_of_arrays: WeakKeyDictionary[Array, Hashable] = WeakKeyDictionary()


def fingerprint(value: Any) -> Hashable:
    """Tells 1 from 1.0 and True, and 0.0 from -0.0. Raises TypeError for an unknown type."""
    kind = type(value)
    if kind in SELF_EVIDENT:
        return value  # type: ignore[no-any-return]
    if isinstance(value, (tuple, list)):
        if SELF_EVIDENT.issuperset(map(type, value)):
            return kind, *value
        return kind, *map(fingerprint, value)
    if kind is float:
        return kind, value.hex()
    if isinstance(value, (bool, type, np.dtype, _core.Law)):
        return kind, value
    if isinstance(value, Array):
        if value not in _of_arrays:
            _of_arrays[value] = fingerprint(np.asarray(value))
        return _of_arrays[value]
    if isinstance(value, (np.ndarray, np.generic, jax.Array)):
        array = np.asarray(value)
        if not array.dtype.hasobject:
            return kind, array.dtype, array.shape, array.tobytes()
    raise TypeError(f"a {kind.__name__} has no fingerprint")
