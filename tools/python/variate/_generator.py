# mypy: disable-error-code="override"
"""A generator that is one of NumPy's, and is served by our kernels."""

from typing import Any, Literal, Self

import numpy as np
from numpy.random import Generator as NumpyGenerator

from . import _arrays, _core, _dtypes, _numpy_params, _pytorch, _refusals
from ._arrays import Device, Parameter, Tensor
from ._bit_generator import AnySeed, BitGenerator, Math, bit_generator_of, reduced
from ._catalogue import PLACES
from ._dtypes import DType
from ._keys import Key, word
from ._sampling import Size, lengths, sample
from ._selections import Selections
from ._shortcuts import shortcut_to

AS_NUMPY = {"f32": "float64", "i32": "int64"}
INTEGERS = PLACES["integers"]
DEFAULT_TOLERANCE = 1e-8

# What a method returns depends on its size, dtype and device.
Values = Any


class Generator(Selections):
    """A `numpy.random.Generator` that hands the streams of one seed to its calls in turn.

    The methods have NumPy's names, arguments, result types and errors, but not its values. A call
    takes one stream, whatever its size, and none if it fails. Threads may share a generator.
    """

    def __new__(cls, *_: Any, **__: Any) -> Self:
        self = object.__new__(cls)
        self._blank_numpy_fields()
        return self

    def _blank_numpy_fields(self) -> None:
        _core.swap_fields(self, NumpyGenerator.__new__(NumpyGenerator))

    def __init__(
        self, seed: AnySeed = None, *, engine: str | None = None, math: Math = "exact"
    ) -> None:
        """It shares a `variate.BitGenerator`, unless it is asked for another engine or math."""
        if isinstance(seed, BitGenerator) and engine is None and math == "exact":
            bits = seed
        else:
            bits = BitGenerator(seed, engine=engine, math=math)
        NumpyGenerator.__init__(self, bits)
        self._bits, self._streams, self._options = bits, bits._streams, bits._options

    def __repr__(self) -> str:
        _, _, engine, math = self._options
        return f"Generator({self.state}, engine={engine!r}, math={math!r})"

    __str__ = __repr__

    def __reduce__(self) -> Any:
        return reduced(self)

    def __getstate__(self) -> Any:
        return self._bits.__getstate__()

    def __setstate__(self, state: Any) -> None:
        self._blank_numpy_fields()  # Release 1.0's pickles of protocols 0 and 1 skip `__new__`.
        bits = BitGenerator.__new__(BitGenerator)
        bits.__setstate__(state)
        Generator.__init__(self, bits)

    @property
    def bit_generator(self) -> BitGenerator:
        """Holds the state, and serves C code."""
        return self._bits

    @property
    def state(self) -> Key:
        """The key of the next call. `Generator(state)` goes on from there."""
        return Key(self._streams.seed, self._streams.stream)

    def next_key(self) -> Key:
        """Takes a stream, for a function that wants a key."""
        return Key(self._streams.seed, self._streams.take())

    def spawn(self, n_children: int) -> list["Generator"]:
        """Independent generators, as for worker processes."""
        return [Generator(bits) for bits in self._bits.spawn(n_children)]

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
        if _refusals.has_negative_zero(params):
            _refusals.numpy_accepts(family, params, None, dtype, "-0.0 counts as negative; use 0.0")
        try:
            values = self._sample(family, params, size, dtype, device, out)
        except (ValueError, TypeError) as error:
            _refusals.check_dtypes(family, dtype, out, error)
            is_on_host = device is None and (out is None or isinstance(out, np.ndarray))
            known = out.dtype if isinstance(out, np.ndarray) else dtype
            if not is_on_host or not _refusals.numpy_accepts(family, params, size, known, error):
                raise
            zeros = _refusals.zeros_of_nothing(family, params, size, known)
            if zeros is not None and out is None:
                return zeros
            params = _refusals.with_whole_numbers(family, params)
            marked = _refusals.as_marked_arrays(family, params)
            status = None if marked is None else np.zeros(1, np.int32)
            values = self._sample(family, marked or params, size, dtype, None, out, status)
        if size is None and out is None and isinstance(values, np.ndarray) and values.ndim == 0:
            is_numpys = family == INTEGERS and dtype is not int and values.dtype.kind in "iu"
            return values[()] if is_numpys else values.item()
        return values

    def _sample(
        self,
        family: int,
        params: tuple[object, ...],
        size: Size | None,
        dtype: DType | None,
        device: Device | None,
        out: Tensor | None,
        status: Tensor | None = None,
    ) -> Values:
        key = self.next_key()
        try:
            self._streams.claim(key.stream)
            values = sample(
                family, key, params, size, dtype, device, out, self._options, status, None
            )
            if _arrays.is_being_captured(values):
                raise ValueError(
                    "a CUDA graph would replay this generator's values; use a function with a key "
                    "on the device, and variate.advance"
                )
            if _pytorch.needs_operator() and _is_recorded(values):
                raise ValueError(
                    "the draw is being traced, and the trace would replay this generator's values; "
                    "use a function with a key tensor"
                )
        except BaseException:
            self._streams.give_back(key.stream)
            raise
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
    def integers(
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
        elif endpoint is False and (last := _numpy_params.last_values(high)) is not None:
            high, endpoint = last, True
        if dtype is None or not _is_bool(dtype):
            return self._draw(INTEGERS, (low, high, endpoint), size, dtype, device, out)
        if device is not None or out is not None:
            raise TypeError("integers makes bool only in a new NumPy array; use bernoulli")
        if (np.asarray(high) > 2 - bool(endpoint)).any():
            raise ValueError("high is out of bounds for bool, which holds only 0 and 1; lower it")
        values = self._draw(INTEGERS, (low, high, endpoint), size, "uint8")
        return bool(values) if dtype is bool and np.isscalar(values) else values.view(np.bool)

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
        if (completed := _numpy_params.with_remainder(pvals)) is not None:
            if device is None and out is None:
                device = _arrays.device_of(pvals)
            pvals = completed
        return super().multinomial(n, pvals, size, dtype=dtype, device=device, out=out)

    @shortcut_to("multivariate_normal")
    def multivariate_normal(
        self,
        mean: Parameter,
        cov: Parameter,
        size: Size | None = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = DEFAULT_TOLERANCE,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """Correlated normals. Each method gives the same values, but "cholesky" refuses a singular
        `cov`. `check_valid` and `tol` say what to do about one that is no covariance.
        """
        _check_choice("method", method, ("svd", "eigh", "cholesky"))
        _check_choice("check_valid", check_valid, ("warn", "raise", "ignore"))
        if method == "cholesky":
            np.linalg.cholesky(_arrays.host_values(_arrays.detached(cov), "cov"))
        family, rest = PLACES["multivariate_normal"], (size, dtype, device, out)
        if tol >= DEFAULT_TOLERANCE:
            try:
                return self._draw(family, (mean, cov), *rest)
            except ValueError as error:
                if "cov" not in str(error):
                    raise
        nearest = _numpy_params.nearest_covariance(cov, check_valid, tol)
        try:
            return self._draw(family, (mean, cov), *rest)
        except ValueError:
            if nearest is None:
                raise
        return self._draw(family, (mean, nearest), *rest)

    @shortcut_to("multivariate_hypergeometric")
    def multivariate_hypergeometric(
        self,
        colors: Parameter,
        nsample: Parameter,
        size: Size | None = None,
        method: Literal["marginals", "count"] = "marginals",
        *,
        dtype: DType | None = None,
        device: Device | None = None,
        out: Tensor | None = None,
    ) -> Values:
        """How many of each colour are drawn. Both of NumPy's methods give the same values."""
        _check_choice("method", method, ("marginals", "count"))
        family = PLACES["multivariate_hypergeometric"]
        return self._draw(family, (colors, nsample), size, dtype, device, out)

    def bytes(self, length: int) -> bytes:
        """The start of the next stream."""
        return bytes(self.bits(word(length, "length"), dtype="uint8"))


def _is_recorded(values: Values) -> bool:
    return _arrays.framework_of(values) == "torch" and _pytorch.is_making_fx_graph()


def _is_bool(dtype: DType) -> bool:
    try:
        return bool(np.dtype(dtype) == np.bool)  # type: ignore[call-overload]
    except TypeError:
        return False


def _check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def default_rng(seed: AnySeed = None) -> Generator:
    """A Generator, from a Key or from anything that `numpy.random.default_rng` takes.

    One of ours is returned as it is. Another library's generator gives a seed, and so moves on.
    """
    if isinstance(seed, Generator):
        return seed
    return Generator(bit_generator_of(seed) or seed)
