"""Refuses positional arguments in another library's order, which mean something else here."""

import functools
import inspect
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ._catalogue import FAMILIES, PLACES

Result = TypeVar("Result")
INTEGERS = (int, np.integer)


def _refuse_if_misplaced(function: str, name: str, value: object) -> None:
    if isinstance(value, tuple) and all(isinstance(length, INTEGERS) for length in value):
        raise TypeError(
            f"{function} takes {name} where it was given {value}; write size={value} for a shape, "
            f"or else {name}={value}"
        )
    if isinstance(value, INTEGERS):
        raise TypeError(
            f"{function} takes {name} where it was given {value}; for an axis, move that axis of "
            f"the logits last; write size= for a number of picks, or else {name}={value}"
        )


def checking_positions(
    function: Callable[..., Result], family: int | None = None
) -> Callable[..., Result]:
    """Only a wrapper can tell an argument that came by position from one that came by name."""
    arguments = inspect.signature(function).parameters.values()
    positional = [each.name for each in arguments if each.kind is each.POSITIONAL_OR_KEYWORD]
    params = FAMILIES[PLACES[function.__name__] if family is None else family]["parameters"]
    scalars = [
        (positional.index(name), name, (tuple, *INTEGERS) if name == "temperature" else tuple)
        for param in params
        if (name := param["name"]) in positional and param["rank"] == 0
    ]

    @functools.wraps(function)
    def checked(*given: object, **named: object) -> Result:
        if "out" not in named and "size" not in named:
            for place, name, suspects in scalars:
                if place < len(given) and isinstance(given[place], suspects):
                    _refuse_if_misplaced(function.__name__, name, given[place])
        return function(*given, **named)

    return checked
