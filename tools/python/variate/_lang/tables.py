"""Python's own sequences and NumPy's arrays, under an index that is traced."""

import functools
from typing import Any, NoReturn

import numpy as np

from .. import _core
from . import promotion, values, variables
from .arrays import as_index
from .context import NeedsComptime, current, error, located
from .flow import choose
from .values import Indexed, Value, handle_of, typed

# An item of a list of traced values is picked by one select for each.
MOST_SELECTED = 64


def _checked(index: Any, length: int, name: str) -> Any:
    """A lookup clamps its index, so a bad one is reported by a store that is out of range."""
    if not isinstance(index, Value):
        return range(length)[index]
    word = as_index(index)
    if promotion.contains((-length, length - 1), bounds := values.bounds_of(index)):
        # It may be the counter of a loop that the author takes to be comptime.
        return (index if bounds[0] >= 0 else index % length).astype("uint32")

    def report() -> None:
        _core.declare_shared(name, "uint32", 1).store(word, handle_of(0, "uint32"))

    is_outside, is_checked = typed(word) >= length, current().is_checked
    if is_checked:
        choose(is_outside, report, lambda: None)
    elif is_checked is None:
        _core.note_error(is_outside.handle)
    return index.astype("uint32")


def _look_up(array: Any, is_weak: bool, place: Value, name: str) -> Any:
    """Its first axis is indexed, and the others become nested tuples."""
    if array.ndim > 1:
        return tuple(_look_up(array[:, k], is_weak, place, name) for k in range(array.shape[1]))

    def column(numbers: Any) -> _core.Handle:
        bits = numbers.view(f"u{numbers.itemsize}").tolist()
        return _core.lookup(name, values.dtype_name(numbers.dtype), bits, place.handle)

    if not is_weak:
        return typed(column(array))
    if array.dtype.kind == "f":
        with np.errstate(over="ignore"):
            return values.weak_float(column(array.astype(np.float32)), column(array))
    if array.dtype.kind == "b":
        return Value(bool, column(array))
    bounds = int(array.min()), int(array.max())
    return values.weak_int(column(array.astype(promotion.narrowest(bounds))), bounds)


def _of_array(array: Any, indices: tuple[Any, ...], name: str) -> Any:
    if len(indices) > array.ndim or array.size == 0:
        raise error(f"'{name}' has the shape {array.shape}, which these indices do not fit")
    place: Any = 0
    for index, length in zip(indices, array.shape, strict=False):
        place = place * length + _checked(index, length, name)
    return _look_up(array.reshape(-1, *array.shape[len(indices) :]), False, place, name)


def _of_sequence(items: list[Any], index: Value, name: str) -> Any:
    try:
        form = functools.reduce(variables.unify, map(variables.form_of, items))
    except variables.Conflict:
        return items[index]
    if isinstance(form, variables.Number) and not any(isinstance(x, Value) for x in items):
        place = _checked(index, len(items), name)
        return _look_up(np.array(items, form.kind), form.kind in promotion.WEAK, place, name)
    if len(items) > MOST_SELECTED:
        return items[index]
    place = _checked(index, len(items), name)
    result = items[-1]
    for number, each in enumerate(items[:-1]):
        result = variables.select(form, place == number, each, result)
    return _read_only(result)


def _read_only(value: Any) -> Any:
    """A picked list is a copy, so an assignment to it would be lost."""
    return _Picked(map(_read_only, value)) if isinstance(value, list) else value


class _Picked(tuple[Any, ...]):
    def __setitem__(self, *_args: object) -> NoReturn:
        cure = "make the index comptime, or use an array"
        raise NeedsComptime(located(f"this list was picked by a run-time index; {cure}"))


def item(container: Any, index: Any, name: str) -> Any:
    """`container[index]`. Whatever it cannot trace asks for a comptime index."""
    indices = index if isinstance(index, tuple) else (index,)
    if isinstance(container, Indexed) or not any(isinstance(each, Value) for each in indices):
        return container[index]
    if isinstance(container, np.ndarray):
        return _of_array(container, indices, name)
    if isinstance(container, list | tuple | Value) and isinstance(index, Value) and len(container):
        return _of_sequence(list(container), index, name)
    if hasattr(container, "__dlpack__"):
        raise error(f"'{name}' is not an argument of the kernel; pass it as one")
    return container[index]
