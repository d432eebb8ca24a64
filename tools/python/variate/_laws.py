"""Distributions that are sampled by a table of their quantiles."""

import math as _math
import sys
from collections.abc import Callable
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _lang, _pytorch, _source, _tokens
from ._arrays import Device, Tensor
from ._catalogue import LAW_FAMILY, in_order, place_of
from ._dtypes import DType
from ._inspection import Inspected
from ._keys import Keys
from ._sampling import Shard, Size, sample
from ._shortcuts import shortcut_to_family
from ._signatures import FUNCTIONS

Function = Callable[[Any], Any]

_ANSWERS_KEPT = 1024

_sample_law = shortcut_to_family(LAW_FAMILY)(
    _source.define_one(LAW_FAMILY, FUNCTIONS, "variate", {"sample": sample})
)


def _doubles(values: ArrayLike, name: str) -> bytes:
    array = _arrays.host_values(values, name)
    if array.ndim != 1:
        raise ValueError(f"{name} has the shape {array.shape}; give it one axis")
    return array.astype(np.float64).tobytes()


def _at(function: Function, x: float) -> float:
    """The math module raises where NumPy gives an infinity or NaN, as at the end of a support."""
    try:
        return float(function(x))
    except (ArithmeticError, ValueError):
        return _math.nan


class _Called:
    """A function that could not be traced, as one from the bytes of doubles to as many."""

    def __init__(self, function: Function) -> None:
        self._function = function
        # A few of the places of each call, and its values there.
        self._answers: dict[float, float] = {}

    def _of_array(self, places: NDArray[np.float64]) -> NDArray[np.float64]:
        with np.errstate(all="ignore"):
            try:
                values = np.asarray(self._function(places.copy()), np.float64)
                if values.shape == places.shape:
                    return values
            except (TypeError, ValueError):
                pass  # It takes one number at a time.
            return np.array([_at(self._function, x) for x in places.tolist()])

    def __call__(self, data: bytes) -> bytes:
        places = np.frombuffer(data)
        values = self._of_array(places)
        if len(self._answers) < _ANSWERS_KEPT:
            step = places.size // 8 + 1
            self._answers.update(zip(places[::step].tolist(), values[::step].tolist(), strict=True))
        return values.tobytes()

    def has_changed(self) -> bool:
        """Its last bits may depend on the length of the array, so they do not count."""
        now = self._of_array(np.array(list(self._answers)))
        return not np.allclose(now, list(self._answers.values()), 1e-9, 1e-9, equal_nan=True)


def _real_function(function: Function) -> _core.RealFunction | _Called:
    """One that is written in the language of kernels is traced, and any other is called."""
    if not callable(function):
        raise TypeError(f"a law needs a function of one number, not {type(function).__name__}")

    def body(x: _core.Handle) -> _core.Handle:
        with _lang.tracing(_lang.Watch(), real="float64"):
            return _lang.handle_of(_lang.call(function, _lang.typed(x)), "float64")

    try:
        return _core.RealFunction(body)
    except Exception:  # A fault of its own is raised again when it is called.
        return _Called(function)


class Law(Inspected):
    """A distribution of real numbers that is inverted once, into a small table of polynomials.

    Call it as you would `variate.normal`, or with a key of `variate.jax`. A law that cannot be
    inverted accurately raises a ValueError that says where and why.
    """

    _law: _core.Law
    # What made it, which is also what is pickled.
    _recipe: tuple[Callable[..., "Law"], tuple[object, ...]]
    # The compiled module only borrows it.
    _function: object

    def __init__(self, distribution: str | Callable[..., object], /, **params: float) -> None:
        """The law of one of the catalogue, as `method="table"` samples it."""
        family = place_of(distribution)
        self._law = _core.Law.of(family, in_order(family, dict(params)))
        self._recipe = _of_catalogue, (distribution, params)
        self._function = None
        _tokens.give(self)

    @classmethod
    def _made(
        cls, law: _core.Law, function: object, maker: Callable[..., "Law"], *arguments: object
    ) -> Self:
        made = cls.__new__(cls)
        made._law, made._function, made._recipe = law, function, (maker, arguments)
        _tokens.give(made)
        return made

    @classmethod
    def from_log_density(
        cls,
        log_density: Function,
        low: float = -_math.inf,
        high: float = _math.inf,
        points: ArrayLike = (),
    ) -> Self:
        """From the logarithm of a density, which need not integrate to 1.

        A function that is written with `variate.math` is traced, and gives the same table on every
        host. Any other may take a NumPy array or one number. `points` are places that the search
        for its mass might miss, such as a very narrow peak beside a wide one.
        """
        function = _real_function(log_density)
        law = _core.Law.from_log_density(function, low, high, _doubles(points, "points"))
        return cls._made(law, function, cls.from_log_density, log_density, low, high, points)

    @classmethod
    def from_cdf(cls, cdf: Function, low: float = -_math.inf, high: float = _math.inf) -> Self:
        """From a CDF, which may have jumps. Only its rise from `low` to `high` counts."""
        function = _real_function(cdf)
        law = _core.Law.from_cdf(function, low, high)
        return cls._made(law, function, cls.from_cdf, cdf, low, high)

    @classmethod
    def from_histogram(cls, weights: ArrayLike, edges: ArrayLike) -> Self:
        """From each bin's count or mass, and the bins' edges, as `numpy.histogram` returns them."""
        masses, ends = _doubles(weights, "weights"), _doubles(edges, "edges")
        law = _core.Law.from_histogram(masses, ends)
        return cls._made(law, None, cls.from_histogram, np.frombuffer(masses), np.frombuffer(ends))

    def truncated(self, low: float = -_math.inf, high: float = _math.inf) -> Self:
        """The law of those values that lie from `low` to `high`, however rare they are."""
        if isinstance(self._function, _Called) and self._function.has_changed():
            raise ValueError(
                "the law's function gives other values than when the law was made, as a variable "
                "that it reads has changed; truncate the law first, or bind that variable, as in "
                "lambda x, mean=mean: ..."
            )
        law = self._law.truncated(low, high)
        return self._made(law, self._function, Law.truncated, self, low, high)

    @property
    def support(self) -> tuple[float, float]:
        """An interval that holds all values."""
        return self._law.support()

    def __call__(
        self,
        key: Keys,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
        first: int = 0,
        shard: Shard | None = None,
        engine: str | None = None,
        math: Literal["exact", "fast"] = "exact",
    ) -> Any:
        """Samples it, with the arguments of `variate.normal`."""
        if _pytorch.is_compiling():
            where = {"device": device, "out": out, "first": first, "shard": shard}
            return _pytorch.visible_call(
                self, key, size, dtype=dtype, engine=engine, math=math, **where
            )
        if "variate.jax" in sys.modules and _arrays.framework_of(key) == "jax":
            if device is not None or out is not None:
                raise ValueError("a key of JAX's gives a new JAX array; leave out device and out")
            options = first, shard, engine, math
            in_jax = sys.modules["variate.jax._eager"].sample
            return in_jax(LAW_FAMILY, key, (self._law,), size, dtype, options, False, None)
        return _sample_law(
            key,
            self._law,
            size,
            dtype=dtype,
            device=device,
            out=out,
            first=first,
            shard=shard,
            engine=engine,
            math=math,
        )

    def __reduce__(self) -> tuple[Callable[..., "Law"], tuple[object, ...]]:
        return self._recipe

    # A law never changes, and its recipe would read its function's variables anew.
    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __repr__(self) -> str:
        return "<Law from {} to {}>".format(*self.support)

    def _described(self, params: dict[str, object]) -> tuple[int, tuple[object, ...]]:
        if params:
            raise TypeError(f"a law has no parameter {min(params)!r}")
        return LAW_FAMILY, (self._law,)


def _of_catalogue(distribution: str | Callable[..., object], params: dict[str, float]) -> Law:
    return Law(distribution, **params)
