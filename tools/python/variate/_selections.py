# mypy: disable-error-code="override"
"""A Generator's methods that pick from arrays or reorder them."""

import math
import operator
import warnings
from collections.abc import MutableSequence, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from ._arrays import Parameter
from ._keys import word
from ._methods import CatalogueMethods
from ._sampling import Size, lengths


class Selections(CatalogueMethods):
    def choice(
        self,
        a: ArrayLike,
        size: Size | None = None,
        replace: bool = True,
        p: Parameter | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """Entries of `a` along an axis, or of `range(a)`.

        The weights `p` need not sum to 1. The order is random whatever `shuffle` is.
        """
        if type(a) is int and a > 0 and size is None and p is None and replace:
            return self.integers(a, dtype=int)
        population = np.asarray(a)
        is_range = population.ndim == 0
        count = _count(population) if is_range else _length(population, axis)
        shape = () if size is None else lengths(size)
        places = self._places(count, math.prod(shape), replace, p).reshape(shape)
        if is_range:
            return places.item() if size is None else places
        if size is not None and places.ndim == 0 and population.ndim == 1:
            return population.take(places[None]).reshape(())
        return population.take(places, axis)

    def _places(self, count: int, draws: int, replace: bool, p: Parameter | None) -> NDArray[Any]:
        if p is not None and isinstance(p, (list, tuple, np.ndarray)):
            p = np.asarray(p)
            p = p.astype(np.float64) if p.dtype.hasobject else p
        check_draws(count, draws, replace, p)
        if p is not None:
            drawn = self.discrete(p, size=draws) if replace else super().choice(p=p, size=draws)
        elif replace:
            drawn = self.integers(max(count, 1), size=draws)
        else:
            drawn = self._orders(count, (draws,))
        return np.asarray(drawn)

    def _orders(self, count: int, shape: tuple[int, ...]) -> NDArray[Any]:
        """One order of `range(count)` after another."""
        return np.asarray(super().permutation(max(count, 1), shape))

    def permutation(self, x: ArrayLike, axis: int = 0) -> NDArray[Any]:
        """A copy of `x` in a random order along an axis, or such an order of `range(x)`."""
        array = np.asarray(x)
        if array.ndim == 0 and array.dtype.kind in "biu":
            count = max(operator.index(array.item()), 0)
            return self._orders(count, (count,))
        count = _length(array, axis)
        return array.take(self._orders(count, (count,)), axis)

    def shuffle(self, x: NDArray[Any] | MutableSequence[Any], axis: int = 0) -> None:
        """`permutation`, in place."""
        count = len(x)
        if isinstance(x, np.ndarray):
            _check_writable(x, "x")
            count = _length(x, axis)
            x[...] = x.take(self._orders(count, (count,)), axis)
            return
        if not hasattr(x, "__setitem__"):
            raise TypeError(f"a {type(x).__name__} cannot be changed; give an array or a list")
        if axis != 0:
            raise NotImplementedError(f"a {type(x).__name__} has only axis 0; make it an array")
        if hasattr(x, "__dlpack__"):  # Its items may be views, so it is indexed all at once.
            tensor: Any = x
            tensor[:] = tensor[self._orders(count, (count,))]
            return
        if not isinstance(x, Sequence):
            message = f"a {type(x).__name__} is not a Sequence, so its shuffle may hold repeats"
            warnings.warn(message, UserWarning, stacklevel=2)
        items = [*x] if isinstance(x, Sequence) else [x[place] for place in range(count)]
        shuffled = [items[source] for source in self._orders(count, (count,)).tolist()]
        if type(x) is list:
            x[:] = shuffled
        else:
            for place, item in enumerate(shuffled):
                x[place] = item

    def permuted(
        self, x: ArrayLike, *, axis: int | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """`x` with each slice along an axis in an order of its own, or else all of it in one."""
        array = np.asarray(x)
        if array.ndim == 0 and axis is None:
            raise TypeError("x has no axis to shuffle; give a sequence or an array")
        if out is not None:
            if not isinstance(out, np.ndarray):
                raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
            _check_writable(out, "out")
            if not np.can_cast(array.dtype, out.dtype):
                raise TypeError(
                    f"Cannot cast x from {array.dtype} to out's {out.dtype}; match them"
                )
            if out.shape != array.shape:
                raise ValueError(
                    f"out is {out.shape}, but must have the same shape as x, {array.shape}"
                )
        rows = array.reshape(-1) if axis is None else np.moveaxis(array, axis, -1)
        places = self._orders(rows.shape[-1], rows.shape)
        if rows.ndim > 1 and rows.size:
            places += np.arange(0, rows.size, rows.shape[-1]).reshape(*rows.shape[:-1], 1)
        rows = rows.take(places)
        result = rows.reshape(array.shape) if axis is None else np.moveaxis(rows, -1, axis)
        if out is None:
            return result
        np.copyto(out, result, casting="safe")
        return out


def check_draws(count: int, draws: int, replace: bool, p: Any) -> None:
    """Raises unless that many can be chosen from `count` entries with those weights."""
    if p is not None and (shape := np.shape(p)) != (count,):
        raise ValueError(f"p has the shape {shape}, but a has {count} entries; match them")
    if draws > count and not (replace and count > 0):
        cure = "fill a" if count == 0 else "take fewer, or replace them"
        raise ValueError(f"cannot take {draws} of {count} entries; {cure}")


def _count(a: NDArray[Any]) -> int:
    try:
        return word(a.item(), "a")
    except TypeError:
        raise ValueError(f"a must be a sequence or an integer, not {a.item()!r}") from None


def _length(array: NDArray[Any], axis: int) -> int:
    return int(array.shape[normalize_axis_index(axis, array.ndim)])


def _check_writable(array: NDArray[Any], name: str) -> None:
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only; give an array that may be written")
