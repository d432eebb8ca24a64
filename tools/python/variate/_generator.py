"""A generator with the methods of NumPy's."""

import math as _math
import secrets
from collections.abc import MutableSequence
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import ArrayLike, NDArray

from . import _arrays, _core, _dtypes, _forks, _pytorch
from ._arrays import Device, Parameter, Tensor
from ._catalogue import DEFAULT_ENGINE, ENGINES, PLACES
from ._dtypes import DType
from ._keys import Key, Seed, key_of_seed, word
from ._methods import CatalogueMethods
from ._sampling import Options, Size, lengths, sample
from ._shortcuts import shortcut_to

STATE_VERSION = 1
AS_NUMPY = {"f32": "float64", "i32": "int64"}

# What a method returns depends on its size, dtype and device.
Values = Any

SHORT_LIST = 64


class Generator(CatalogueMethods):
    """Hands the streams of one seed to its calls in turn, so its state is one Key.

    The methods have the names, arguments and default dtypes of `numpy.random.Generator`, but not
    its values. A call takes one stream, whatever its size, and none if it fails. Threads may share
    a generator.
    """

    def __init__(
        self,
        seed: Seed | Key | None = None,
        *,
        engine: str | None = None,
        math: Literal["exact", "fast"] = "exact",
    ) -> None:
        """Without a seed it takes one from the operating system."""
        if seed is None:
            seed = secrets.randbits(64)
        self._options: Options = (0, None, DEFAULT_ENGINE if engine is None else engine, math)
        key = seed if isinstance(seed, Key) else key_of_seed(seed)
        if key is not seed and ENGINES[_core.engine_name(self._options)]["stream_bits"] < 64:
            key = Key(key.seed)  # A folded seed's stream may be one that the engine lacks.
        _check_engine(key, self._options)
        self._streams = _core.Streams(key.seed, key.stream, self._options)
        _forks.watch(self._streams)

    def __repr__(self) -> str:
        _, _, engine, math = self._options
        return f"Generator({self.state}, engine={engine!r}, math={math!r})"

    def __getstate__(self) -> dict[str, object]:
        _, _, engine, math = self._options
        words = {"seed": self._streams.seed, "stream": self._streams.stream}
        return {"version": STATE_VERSION, **words, "engine": engine, "math": math}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("version") != STATE_VERSION:
            raise ValueError(
                f"this generator was stored in version {state.get('version')} of the format, and "
                f"Variate {_core.version} reads version {STATE_VERSION}; upgrade Variate"
            )
        key = Key(state["seed"], state["stream"])
        Generator.__init__(self, key, engine=state["engine"], math=state["math"])

    @property
    def state(self) -> Key:
        """The key of the next call. `Generator(state)` goes on from there."""
        return Key(self._streams.seed, self._streams.stream)

    def next_key(self) -> Key:
        """Takes a stream, for a function that wants a key."""
        return Key(self._streams.seed, self._streams.take())

    def spawn(self, n_children: int) -> list["Generator"]:
        """Independent generators, as for worker processes."""
        _, _, engine, math = self._options
        count = word(n_children, "n_children")
        if (bits := ENGINES[_core.engine_name(self._options)]["stream_bits"]) < 64:
            raise ValueError(
                f"{engine} has 2^{bits} streams, and a child needs any of 2^64; give each worker "
                "a seed of its own, or use the default engine"
            )
        key = self.next_key()
        try:
            keys = key.split(count)
        except BaseException:
            self._streams.give_back(key.stream)
            raise
        return [Generator(k, engine=engine, math=math) for k in keys]  # type: ignore[arg-type]

    def _draw(
        self,
        family: int,
        params: tuple[object, ...],
        size: Size | None,
        dtype: DType | None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        if dtype is None and out is None:
            usual = _core.default_dtype(family, self._options)
            dtype = AS_NUMPY.get(usual, _dtypes.LONG_NAMES[usual])
        key = self.next_key()
        try:
            self._streams.claim(key.stream)
            values = sample(
                family, key, params, size, dtype, device, out, self._options, None, None
            )
            if _arrays.is_being_captured(values):
                raise ValueError(
                    "a CUDA graph would replay this generator's values; use a function with a key "
                    "on the device, and variate.advance"
                )
        except BaseException:
            self._streams.give_back(key.stream)
            raise
        if size is None and out is None and isinstance(values, np.ndarray) and values.ndim == 0:
            return values.item()
        return values

    @shortcut_to("uniform")
    def random(
        self,
        size: Size | None = None,
        dtype: DType | None = None,
        out: Tensor | None = None,
        *,
        device: Device | None = None,
    ) -> Values:
        """Floats in [0, 1)."""
        return self.uniform(size=size, dtype=dtype, device=device, out=out)

    @shortcut_to("normal")
    def standard_normal(
        self,
        size: Size | None = None,
        dtype: DType | None = None,
        out: Tensor | None = None,
        *,
        device: Device | None = None,
    ) -> Values:
        """`normal` with mean 0 and deviation 1."""
        return self.normal(size=size, dtype=dtype, device=device, out=out)

    @shortcut_to("exponential")
    def standard_exponential(
        self,
        size: Size | None = None,
        dtype: DType | None = None,
        method: Literal["zig", "inv"] = "zig",
        out: Tensor | None = None,
        *,
        device: Device | None = None,
    ) -> Values:
        """`exponential` with mean 1. Both of NumPy's methods give the inverse CDF."""
        return self.exponential(size=size, dtype=dtype, device=device, out=out)

    @shortcut_to("gamma")
    def standard_gamma(
        self,
        shape: Parameter,
        size: Size | None = None,
        dtype: DType | None = None,
        out: Tensor | None = None,
        *,
        device: Device | None = None,
    ) -> Values:
        """`gamma` with scale 1."""
        return self.gamma(shape, size=size, dtype=dtype, device=device, out=out)

    @shortcut_to("cauchy")
    def standard_cauchy(
        self,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """`cauchy` with its peak at 0 and scale 1."""
        return self.cauchy(size=size, dtype=dtype, device=device, out=out)

    @shortcut_to("student_t")
    def standard_t(
        self,
        df: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """NumPy's name for `student_t`."""
        return self.student_t(df, size, dtype=dtype, device=device, out=out)

    @shortcut_to("integers")
    def integers(  # type: ignore[override]
        self,
        low: Parameter,
        high: Parameter | None = None,
        size: Size | None = None,
        dtype: DType | None = None,
        endpoint: bool = False,
        *,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """Integers in [low, high), or in [0, low) without `high`."""
        if high is None:
            low, high = 0, low
        if size is not None and 0 in (size := lengths(size)):
            low, high = 0, 1  # NumPy ignores the bounds of an empty draw.
        elif endpoint is False and (last := _last_values(high)) is not None:
            high, endpoint = last, True
        return self._draw(PLACES["integers"], (low, high, endpoint), size, dtype, device, out)

    def multinomial(
        self,
        n: Parameter,
        pvals: Parameter,
        size: Size | None = None,
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """How often each outcome comes up. The last has the probability that the others leave."""
        if (completed := _with_remainder(pvals)) is not None:
            if device is None and out is None:
                device = _arrays.device_of(pvals)
            pvals = completed
        return super().multinomial(n, pvals, size, dtype=dtype, device=device, out=out)

    def bytes(self, length: int) -> bytes:
        """The start of the next stream."""
        return bytes(self.bits(word(length, "length"), dtype="uint8"))

    def choice(  # type: ignore[override]
        self,
        a: ArrayLike,
        size: Size | None = None,
        replace: bool = True,
        p: Parameter | None = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Values:
        """Entries of `a` along an axis, or of `range(a)`.

        The weights `p` need not sum to 1. The order is random whatever `shuffle` is.
        """
        population = np.asarray(a)
        is_range = population.ndim == 0
        count = word(population.item(), "a") if is_range else _length(population, axis)
        shape = () if size is None else lengths(size)
        places = self._places(count, _math.prod(shape), replace, p).reshape(shape)
        if is_range:
            return places.item() if size is None else places
        return population.take(places, axis)

    def _places(self, count: int, draws: int, replace: bool, p: Parameter | None) -> NDArray[Any]:
        if p is not None and (shape := np.shape(p)) != (count,):  # type: ignore[arg-type]
            raise ValueError(f"p has the shape {shape}, but a has {count} entries; match them")
        if draws > count and not (replace and count > 0):
            cure = "fill a" if count == 0 else "take fewer, or replace them"
            raise ValueError(f"cannot take {draws} of {count} entries; {cure}")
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

    def permutation(self, x: ArrayLike, axis: int = 0) -> NDArray[Any]:  # type: ignore[override]
        """A copy of `x` in a random order along an axis, or such an order of `range(x)`."""
        array = np.asarray(x)
        if array.ndim == 0:
            count = word(array.item(), "x")
            return self._orders(count, (count,))
        count = _length(array, axis)
        return array.take(self._orders(count, (count,)), axis)

    def shuffle(self, x: NDArray[Any] | MutableSequence[Any], axis: int = 0) -> None:
        """`permutation`, in place."""
        if isinstance(x, np.ndarray):
            _check_writable(x, "x")
            count = _length(x, axis)
            x[...] = x.take(self._orders(count, (count,)), axis)
        elif not isinstance(x, MutableSequence):
            raise TypeError(f"x must be a NumPy array or a list, not {type(x).__name__}")
        elif axis != 0:
            raise ValueError(f"a {type(x).__name__} has only axis 0; make it a NumPy array")
        else:
            items = [*x]
            shuffled = [items[source] for source in self._orders(len(x), (len(x),)).tolist()]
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
        if out is not None:
            if not isinstance(out, np.ndarray):
                raise TypeError(f"out must be a NumPy array, not {type(out).__name__}")
            _check_writable(out, "out")
            if not np.can_cast(array.dtype, out.dtype):
                raise TypeError(f"out is {out.dtype}, which cannot hold {array.dtype}; match them")
            if out.shape != array.shape:
                raise ValueError(f"out is {out.shape}, but x is {array.shape}; match them")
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


def _check_engine(key: Key, options: Options) -> None:
    name, engine = options[2], ENGINES[_core.engine_name(options)]
    if engine["ignores_key"]:
        raise ValueError(
            f"{name} ignores the key, so each call would repeat the last; use scrambled_{name}, or "
            "a function such as variate.uniform with `first`"
        )
    if engine["stream_bits"] == 0:
        raise ValueError(
            f"{name} has one stream, and a Generator takes one for each call; use another engine, "
            "or a function such as variate.uniform with `first`"
        )
    _core.check_key(key.seed, key.stream, options)


def _last_values(ends: object) -> NDArray[np.uint64] | None:
    """The inclusive upper bounds, if some exclusive one is 2^64, which no dtype holds."""
    holds_objects = isinstance(ends, np.ndarray) and ends.dtype == object
    if not (holds_objects or isinstance(ends, list | tuple)):
        return None
    items = np.asarray(ends, object)
    if 2**64 not in items:
        return None
    are_ends = all(isinstance(end, int | np.integer) and 0 < end <= 2**64 for end in items.flat)
    return np.asarray(items - 1, np.uint64) if are_ends else None


def _is_short_and_whole(pvals: Any) -> bool:
    """A quick test that a few floats sum to 1, since NumPy takes microseconds for each step."""
    if type(pvals) is np.ndarray and pvals.size <= SHORT_LIST:
        pvals = pvals.tolist()
    if type(pvals) is not list or len(pvals) > SHORT_LIST or {*map(type, pvals)} != {float}:
        return False
    return bool(abs(sum(pvals) - 1) < 1e-13)


def _with_remainder(pvals: Any) -> NDArray[Any] | None:
    """Gives the last outcome what the others leave. None if not needed, or not on the host."""
    if _is_short_and_whole(pvals):
        return None
    if hasattr(pvals, "__dlpack__") and not _arrays.is_on_host(pvals):
        return None
    if _arrays.framework_of(pvals) == "torch" and _pytorch.has_no_values(pvals):
        return None
    width = getattr(getattr(pvals, "dtype", None), "itemsize", None)
    rows = _arrays.host_values(_arrays.detached(pvals), "pvals")
    if rows.ndim == 0 or rows.size == 0:
        return None
    rounding = {8: 1e-12, 4: 2e-6}.get(width or rows.itemsize, 0.01)
    # cumsum adds in a fixed order, which sum does not.
    missing = 1 - rows.cumsum(-1, np.float64)[..., -1]
    if not (is_off := abs(missing) > rounding).any():
        return None
    last, left = rows[..., -1], rows[..., -1] + missing
    # The library refuses what is no probability.
    is_replaced = is_off & (left >= -rounding) & (last >= 0) & (last <= 1)
    rows = rows.astype(np.float64)
    rows[..., -1] = np.where(is_replaced, left.clip(0, 1), last)
    return rows


def _length(array: NDArray[Any], axis: int) -> int:
    return int(array.shape[normalize_axis_index(axis, array.ndim)])


def _check_writable(array: NDArray[Any], name: str) -> None:
    if not array.flags.writeable:
        raise ValueError(f"{name} is read-only; give an array that may be written")
