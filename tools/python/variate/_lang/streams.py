"""Keys and draws inside traced code."""

from typing import Any, Self

from .. import _core, _dtypes
from .._catalogue import DEFAULT_ENGINE, FAMILIES, in_order, place_of
from .._keys import Key
from . import promotion, values
from .context import current, error
from .stream_methods import CatalogueDraws
from .values import Traced, handle_of, typed


class TracedKey(Traced):
    """A Key inside a kernel."""

    def __init__(self, seed: Any, stream: Any) -> None:
        self.seed, self.stream = values.cast(seed, "uint64"), values.cast(stream, "uint64")

    def fold_in(self, data: Any) -> "TracedKey":
        """The same key as Key.fold_in gives."""
        return TracedKey(*map(typed, _core.fold_in_traced(*_words(self), _number(data))))


def _words(key: object) -> tuple[_core.Handle, _core.Handle]:
    if not isinstance(key, Key | TracedKey):
        raise error(f"a key is needed here, not {key!r}; annotate a parameter with variate.Key")
    return handle_of(key.seed, "uint64"), handle_of(key.stream, "uint64")


def _number(number: Any) -> _core.Handle:
    if not promotion.is_integer(kind := values.kind_of(number)):
        raise error(f"an integer is needed here, not {promotion.describe(kind)}; use int()")
    return handle_of(number, "uint64")


def _of_catalogue(place: int, args: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
    family = FAMILIES[place]
    names = [p["name"] for p in family["parameters"] if not p["choices"] and not p["optional"]]
    if family["name"] == "integers" and len(args) == 1 and "high" not in named:
        args = (0, *args)
    if "size" in named or len(args) > len(names):
        raise error(
            f"{family['name']} draws one value here, from {', '.join(names) or 'no parameter'}; "
            "call it in a loop for more"
        )
    if twice := named.keys() & names[: len(args)]:
        raise error(f"{family['name']} is given {min(twice)} twice")
    try:
        return in_order(place, dict(zip(names, args, strict=False)) | named)
    except TypeError as problem:
        raise error(str(problem)) from None


def _described(
    distribution: Any, args: tuple[Any, ...], named: dict[str, Any], dtype: _dtypes.DType | None
) -> tuple[str, int, tuple[object, ...]]:
    """The dtype, the family and its parameters, as C++ takes them."""
    if hasattr(distribution, "_drawn"):
        place, params = distribution._drawn(args, named)
    elif hasattr(distribution, "_described"):
        place, params = distribution._described(named | {str(k): x for k, x in enumerate(args)})
    else:
        place = place_of(distribution)
        params = _of_catalogue(place, args, named)
    if dtype is None:
        usual = _core.default_dtype(place, (0, None, DEFAULT_ENGINE, "exact"))
        dtype = current().real if usual == "f32" else _dtypes.LONG_NAMES[usual]
    name = values.dtype_name(dtype)

    def lowered(param: Any) -> object:
        if not isinstance(param, Traced):
            return param
        # A sampler for 64 bits computes in float64, and any other must not need it.
        is_weak_float = values.kind_of(param) is float
        wide = "float64" if name.endswith("64") else "float32"
        return handle_of(param, wide if is_weak_float else None)

    return name, place, tuple(map(lowered, params))


class RandomStream(CatalogueDraws, Traced):
    """One draw after another, in traced code. It has a method for each scalar distribution.

    Streams of different numbers are independent, and so is each draw from the next.
    """

    def __init__(self, key: Key, number: int = 0) -> None:
        current()
        self._stream = _core.Stream(*_words(key), _number(number))

    @classmethod
    def around(cls, stream: _core.Stream) -> Self:
        """Wraps a stream that C++ has made."""
        self = cls.__new__(cls)
        self._stream = stream
        return self

    def draw(
        self, distribution: Any, /, *args: Any, dtype: _dtypes.DType | None = None, **named: Any
    ) -> Any:
        """Draws from a distribution of your own, or one of the catalogue's by name or function."""
        return typed(self._stream.next(*_described(distribution, args, named, dtype)))

    def _unit(self, dtype: _dtypes.DType | None, is_open: bool) -> Any:
        name = current().real if dtype is None else values.dtype_name(dtype)
        if name not in ("float32", "float64"):
            raise error(f"a unit is a float32 or a float64, not {name}; use uniform")
        word = self.draw("bits", dtype=name.replace("float", "uint"))
        return typed(_core.unit(word.handle, is_open))

    def unit(self, dtype: _dtypes.DType | None = None) -> float:
        """A uniform number on [0, 1)."""
        number: float = self._unit(dtype, False)
        return number

    def open_unit(self, dtype: _dtypes.DType | None = None) -> float:
        """A uniform number on (0, 1), whose logarithm has a long tail."""
        number: float = self._unit(dtype, True)
        return number

    random = unit

    def standard_normal(self, dtype: _dtypes.DType | None = None) -> float:
        number: float = self.draw("normal", dtype=dtype)
        return number


def draw(
    distribution: Any,
    key: Key,
    index: int,
    /,
    *args: Any,
    dtype: _dtypes.DType | None = None,
    line_size: int = 1,
    **named: Any,
) -> Any:
    """In a kernel, exactly the value that a fill with this key writes at that index.

    With a `line_size` it is the line of the values from `index * line_size` on.
    """
    name, family, params = _described(distribution, args, named, dtype)
    seed, stream = _words(key)
    return typed(_core.draw_line(seed, stream, _number(index), line_size, name, family, params))
