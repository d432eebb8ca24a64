"""Puts a call into the graph of torch.compile as it is, so that Dynamo reads none of our code.

The call then runs on fake tensors, where it becomes an operator. Dynamo imports this module as it
meets the first call.
"""

from typing import Any

import numpy as np
import torch

from .. import _dtypes, _keys, _tokens
from .._keys import Key
from ._operands import FOLD, SPLIT, DerivedKey, Recipe, halves, key_from, recipe_of

PLAIN = (torch.Tensor, int, float, str, torch.dtype, torch.device, type(None))


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _halves_of_name(name: str) -> tuple[int, ...]:
    return tuple(halves(_keys.data_word(name)))


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _name_of_dtype(dtype: object) -> str:
    return _dtypes.name_of(dtype)


class _Steps(Recipe):
    """Dynamo calls `_make` as a key leaves the graph, and the steps are taken then. Otherwise a key
    that is passed back in would have a longer recipe each time, and need a new graph."""

    @classmethod
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def _make(cls, fields: Any) -> Any:
        return Recipe(recipe_of(key_from(fields[0])))


def folded(key: Key, data: int | str) -> Key:
    if not isinstance(data, str) and not (isinstance(data, int) and 0 <= data < 2**64):
        data = _keys.data_word(data)
    number = _halves_of_name(data) if isinstance(data, str) else halves(data)
    return DerivedKey(_Steps([*recipe_of(key), FOLD, *number]))


def split(key: Key, count: int) -> list[Key]:
    places = range(_keys.word(count, "count"))
    return [DerivedKey(_Steps([*recipe_of(key), SPLIT, *halves(k)])) for k in places]


def _encoded(value: Any, leaves: list[Any]) -> tuple[str, Any]:
    """A kind, and what a graph can hold. `leaves` gets each item that is no list or tuple."""
    if isinstance(value, list | tuple):
        return "list" if isinstance(value, list) else "tuple", [_encoded(x, leaves) for x in value]
    if isinstance(value, Key):
        return "key", recipe_of(value)
    if isinstance(value, np.ndarray):
        return "plain", torch.as_tensor(value)
    if isinstance(value, PLAIN):
        leaves.append(value)
        return "plain", value
    if hasattr(value, "_token"):
        return "token", value._token
    leaves.append(NotImplemented)
    return "plain", None


def _decoded(encoded: tuple[str, Any]) -> Any:
    kind, value = encoded
    if kind in ("list", "tuple"):
        return (list if kind == "list" else tuple)(map(_decoded, value))
    if kind == "key":
        return DerivedKey(Recipe(list(value)))
    return _tokens.owner_of(value) if kind == "token" else value


@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _in_graph(token: str, encoded: tuple[str, Any], names: list[str]) -> Any:
    args, values = _decoded(encoded)
    return _tokens.owner_of(token)(*args, **dict(zip(names, values, strict=True)))


@torch.compiler.disable  # type: ignore[untyped-decorator]
def outside_graph(function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    return function(*args, **named)


def call(function: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
    """A call that gives no tensor, or that takes some other object, breaks the graph."""
    dtype, given = named.get("dtype"), dict(named)
    if isinstance(dtype, type | np.dtype):
        given["dtype"] = _name_of_dtype(dtype)
    leaves: list[Any] = []
    encoded = _encoded((args, list(given.values())), leaves)
    is_named = isinstance(named.get("device"), str) and named.get("out") is None
    signs = (torch.dtype,) if is_named else (torch.Tensor, torch.dtype, torch.device)
    gives_tensor = any(isinstance(each, signs) for each in leaves)
    is_known = not any(each is NotImplemented for each in leaves)
    if gives_tensor and is_known and not isinstance(named.get("out"), np.ndarray):
        return _in_graph(function._token, encoded, list(given))
    return outside_graph(function, args, named)
