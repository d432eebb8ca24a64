"""Traced values, and what Python's operators do to them."""

import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any, NoReturn, TypeAlias

import numpy as np

from .. import _core, _dtypes
from .._core import Handle
from . import promotion
from .context import NeedsComptime, current, error, located
from .promotion import INT64, Bounds, Kind

Native: TypeAlias = Callable[..., Handle]


def native(name: str) -> Native:
    """A function of the library, or else an operation of the IR."""
    return _core.math_functions.get(name) or (lambda *handles: _core.apply(name, handles))


def _forward(function: Callable[[Any, Any], Any]) -> Callable[["Value", Any], Any]:
    return lambda a, b: function(a, b) if is_number(b) else NotImplemented


def _reflected(function: Callable[[Any, Any], Any]) -> Callable[["Value", Any], Any]:
    return lambda b, a: function(a, b) if is_number(a) else NotImplemented


def _operator(function: np.ufunc, name: str) -> tuple[Any, Any]:
    def apply(a: Any, b: Any) -> Any:
        return arithmetic(function, name, a, b)

    return _forward(apply), _reflected(apply)


def _comparison(name: str) -> Any:
    return _forward(lambda a, b: compare(name, a, b))


# NumPy's scalars hand their operators to these.
_REFLECTIONS: dict[object, str] = {
    np.add: "__radd__", np.subtract: "__rsub__", np.multiply: "__rmul__",
    np.true_divide: "__rtruediv__", np.floor_divide: "__rfloordiv__", np.remainder: "__rmod__",
    np.power: "__rpow__", np.bitwise_and: "__rand__", np.bitwise_or: "__ror__",
    np.bitwise_xor: "__rxor__", np.left_shift: "__rlshift__", np.right_shift: "__rrshift__",
    np.equal: "__eq__", np.not_equal: "__ne__", np.less: "__gt__", np.less_equal: "__ge__",
    np.greater: "__lt__", np.greater_equal: "__le__",
}  # fmt: skip


class Traced:
    """Whatever belongs to the kernel being traced, and so means nothing to NumPy."""

    __slots__ = ()

    def _refuse_numpy(self, name: str | None) -> NoReturn:
        from .. import math

        cure = f"variate.math.{name}" if name in math.__all__ else "variate.math and operators"
        what = f"numpy.{name}" if name else "NumPy"
        raise NeedsComptime(located(f"{what} cannot take a traced value; use {cure}"))

    def __array__(self, *_args: object, **_named: object) -> NoReturn:
        self._refuse_numpy(None)

    def __array_function__(self, function: Any, *_args: object) -> NoReturn:
        self._refuse_numpy(function.__name__)

    def __array_ufunc__(self, function: np.ufunc, _method: str, *inputs: Any, **_named: Any) -> Any:
        is_operator = function in _REFLECTIONS and isinstance(inputs[0], np.generic | np.ndarray)
        if is_operator and isinstance(self, Value) and is_number(inputs[0]):
            return getattr(self, _REFLECTIONS[function])(inputs[0])
        self._refuse_numpy(function.__name__)


class Indexed(Traced):
    """An array, as those modules see it that come before arrays.py."""

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    def __getitem__(self, index: Any) -> Any:
        raise NotImplementedError


class Value(Traced):
    """A number, or a line of them, that is known only when the kernel runs.

    A weak one stands for a Python number, and takes the dtype of what it meets.
    """

    __slots__ = ("bounds", "handle", "kind", "line", "wide")

    def __init__(
        self, kind: Kind, handle: Handle, wide: Handle | None = None, bounds: Bounds = INT64
    ) -> None:
        self.kind = kind
        self.handle = handle
        # A weak float is computed in both widths, and the kernel keeps the one that it uses.
        self.wide = wide
        # Those of a weak integer, which tell whether 32 bits will do.
        self.bounds = bounds
        # Where it was last assigned.
        self.line: int | None = None
        current().values += 1

    @property
    def is_weak(self) -> bool:
        return not isinstance(self.kind, str)

    @property
    def dtype(self) -> Any:
        return public_dtype(dtype_of(self))

    @property
    def size(self) -> int:
        """The number of elements, which is 1 unless it is a line."""
        return self.handle.width

    def astype(self, dtype: _dtypes.DType) -> Any:
        """Converts it. A float becomes an integer toward zero, and saturates."""
        return cast(self, dtype)

    def view(self, dtype: _dtypes.DType) -> Any:
        """The same bits, as another dtype of the same size."""
        return typed(_core.bit_cast(handle_of(self), dtype_name(dtype)))

    __add__, __radd__ = _operator(np.add, "add")
    __sub__, __rsub__ = _operator(np.subtract, "sub")
    __mul__, __rmul__ = _operator(np.multiply, "mul")
    __truediv__, __rtruediv__ = _operator(np.true_divide, "div")
    __floordiv__, __rfloordiv__ = _operator(np.floor_divide, "floor_divide")
    __mod__, __rmod__ = _operator(np.remainder, "remainder")
    __and__, __rand__ = _operator(np.bitwise_and, "and")
    __or__, __ror__ = _operator(np.bitwise_or, "or")
    __xor__, __rxor__ = _operator(np.bitwise_xor, "xor")
    __lshift__, __rlshift__ = _operator(np.left_shift, "left_shift")
    __rshift__, __rrshift__ = _operator(np.right_shift, "right_shift")
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = (
        _comparison(name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
    )

    def __pow__(self, other: Any) -> Any:
        return power(self, other)

    def __rpow__(self, other: Any) -> Any:
        return power(other, self)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __pos__(self) -> Any:
        return self

    def __neg__(self) -> Any:
        return 0 - self if self.kind in (int, bool) else arithmetic(np.negative, "neg", self)

    def __abs__(self) -> Any:
        return self if self.kind == "bool" else arithmetic(np.absolute, "abs", self)

    def __invert__(self) -> Any:
        return arithmetic(np.invert, "not", self)

    def _whole(self, name: str) -> Any:
        is_float = promotion.is_float(self.kind)
        return as_int(compute(native(name), self.kind, self) if is_float else self)

    def __round__(self, digits: None = None) -> Any:
        if digits is not None:
            raise error("round takes no digits in a kernel; scale, round and scale back")
        return self._whole("round")

    def __floor__(self) -> Any:
        return self._whole("floor")

    def __ceil__(self) -> Any:
        return self._whole("ceil")

    def __trunc__(self) -> Any:
        return as_int(self)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        if self.size == 1:
            raise error("this is one number, so it cannot be unpacked or looped over; use range")
        return (self[k] for k in range(self.size))

    def __getitem__(self, index: Any) -> Any:
        return typed(_core.extract(handle_of(self), range(self.size)[operator.index(index)]))

    def __setitem__(self, index: Any, value: Any) -> NoReturn:
        raise error("a line never changes; make a new variate.Line, or keep the values in a list")

    def _refuse(self, problem: str) -> NoReturn:
        _ = self.kind  # A variable with no value has a better message.
        raise NeedsComptime(located(f"this value is known only when the kernel runs, {problem}"))

    def __bool__(self) -> NoReturn:
        self._refuse(
            "so Python cannot test it here. Write an if statement, in a function whose source "
            "is in a file or a notebook, is unedited since its import and has no try, with or "
            "yield; or use variate.math.where"
        )

    def __index__(self) -> NoReturn:
        self._refuse("but Python needs an int here; make it Comptime, or index an array")

    def __float__(self) -> NoReturn:
        self._refuse("so the math module and NumPy cannot take it; use variate.math")

    def __hash__(self) -> NoReturn:
        self._refuse("so it cannot be the key of a dict or a set; make it Comptime")

    def __format__(self, _spec: str) -> NoReturn:
        self._refuse("so it cannot be formatted; pass it to print as an argument of its own")

    def __repr__(self) -> str:
        return f"<traced {promotion.describe(self.kind)}>"


class Line(Value):
    """A short vector of up to 16 values, on which operators work element by element."""

    __slots__ = ()

    def __init__(self, *elements: Any, dtype: _dtypes.DType | None = None) -> None:
        if len(elements) == 1 and not is_number(elements[0]):
            elements = tuple(elements[0])
        name = common_dtype(*elements) if dtype is None else dtype_name(dtype)
        super().__init__(name, _core.make_line([handle_of(each, name) for each in elements]))


def typed(handle: Handle) -> Value:
    return Value(handle.dtype, handle)


def weak_float(narrow: Handle, wide: Handle) -> Value:
    return Value(float, narrow, wide)


def weak_int(handle: Handle, bounds: Bounds | None = None) -> Value:
    bounds = bounds or promotion.bounds_of(handle.dtype)
    if not promotion.contains(INT64, bounds):
        bounds = INT64
    dtype = handle.dtype if handle.dtype == "int64" else promotion.narrowest(bounds)
    return Value(int, _core.convert(handle, dtype), bounds=bounds)


def dtype_name(dtype: _dtypes.DType) -> str:
    try:
        return _dtypes.name_of(dtype)
    except ValueError as problem:
        raise error(str(problem)) from None


def public_dtype(name: str) -> Any:
    """NumPy's dtype, or only its name if that would need ml_dtypes."""
    try:
        return _dtypes.for_numpy(name)
    except ValueError:
        return name


def is_number(x: object) -> bool:
    if isinstance(x, np.generic | np.ndarray):
        return x.ndim == 0 and x.dtype.name in _dtypes.SHORT_NAMES
    return isinstance(x, Value | int | float)


def kind_of(x: Any) -> Kind:
    if isinstance(x, Value):
        return x.kind
    if not is_number(x):
        is_array = isinstance(x, Indexed)
        what = "an array; give it an index for each axis" if is_array else type(x).__name__
        raise error(f"a number is needed here, not {what}")
    if isinstance(x, np.generic | np.ndarray):
        return str(x.dtype.name)
    return next(kind for kind in promotion.WEAK if isinstance(x, kind))


def width_of(x: object) -> int:
    return x.size if isinstance(x, Value) else 1


def bounds_of(x: Any) -> Bounds:
    """Those of an integer or a bool."""
    if not isinstance(x, Value):
        return int(x), int(x)
    return x.bounds if x.kind is int else promotion.bounds_of(x.handle.dtype)


def _own_dtype(kind: Kind, *operands: Any) -> str:
    if kind is int:
        return promotion.narrowest(*map(bounds_of, operands))
    if kind is float:
        return current().own_float
    return "bool" if kind is bool else str(kind)


def dtype_of(x: object) -> str:
    """The dtype that it has, or that it takes if it is weak and meets no other."""
    return _own_dtype(kind_of(x), x)


def common_dtype(*operands: object) -> str:
    return _own_dtype(promotion.common(*map(kind_of, operands)), *operands)


def handle_of(x: Any, dtype: str | None = None) -> Handle:
    kind = kind_of(x)
    dtype = dtype or dtype_of(x)
    if isinstance(x, Value):
        needs_wide = dtype == "float64" or (
            not promotion.is_float(dtype) and current().own_float == "float64"
        )
        return _core.convert(x.wide if x.wide and needs_wide else x.handle, dtype)
    number = float(x) if promotion.is_float(kind) else int(x)
    if isinstance(kind, str):
        return _core.convert(_core.constant(number, kind), dtype)
    if kind is int and not promotion.is_float(dtype) and not -(2**63) <= number < 2**64:
        raise error(f"{number} does not fit in 64 bits; write it as a float")
    return _core.constant(int(number != 0) if dtype == "bool" else number, dtype)


def cast(x: object, dtype: _dtypes.DType) -> Value:
    return typed(handle_of(x, dtype_name(dtype)))


def as_int(x: Value) -> Value:
    if x.size > 1:
        raise error("a line is not one number; convert it with astype")
    return weak_int(handle_of(x, "int64"), INT64 if promotion.is_float(x.kind) else bounds_of(x))


def as_float(x: Any) -> Value:
    if width_of(x) > 1:
        raise error("a line is not one number; convert it with astype")
    return weak_float(handle_of(x, "float32"), handle_of(x, "float64"))


def truth(x: Any) -> Any:
    """Python's bool of anything, which is traced only if it has to be."""
    if not isinstance(x, Value):
        if isinstance(x, Indexed):
            raise error("an array is neither true nor false; test one of its elements")
        return bool(x)
    if x.size > 1:
        raise error("a line is neither true nor false; use any, all or variate.math.where")
    handle = handle_of(x, "bool")
    return Value(bool, handle) if handle.bits is None else handle.bits != 0


def compute(function: Native, kind: Kind, *operands: Any, bounds: Bounds = INT64) -> Value:
    """Converts the operands to that kind, which the result has too."""

    def run(dtype: str) -> Handle:
        return function(*(handle_of(x, dtype) for x in operands))

    if kind is float:
        return weak_float(run("float32"), run("float64"))
    if kind is int:
        bounds = bounds if promotion.contains(INT64, bounds) else INT64
        return weak_int(run(promotion.narrowest(bounds, *map(bounds_of, operands))), bounds)
    if kind is bool:
        return Value(bool, run("bool"))
    if kind in _dtypes.FROM_ML_DTYPES:
        # As in PyTorch, a Python number beside one of these is not first rounded to its few bits.
        return typed(_core.convert(run("float32"), str(kind)))
    return typed(run(str(kind)))


def _bounds_after(name: str, operands: tuple[Any, ...]) -> Bounds:
    bounds = [bounds_of(x) for x in operands]
    if name in ("add", "sub", "mul", "min", "max"):
        function = {"min": min, "max": max}.get(name) or getattr(operator, name)
        corners = [function(*corner) for corner in itertools.product(*bounds)]
        return min(corners), max(corners)
    if name in ("remainder", "and") and bounds[1][0] >= 0:
        return 0, bounds[1][1]
    if name in ("floor_divide", "right_shift") and min(bounds)[0] >= 0:
        return 0, bounds[0][1]
    return INT64


def _unsigned(function: Native) -> Native:
    def run(*handles: Handle) -> Handle:
        dtype = handles[0].dtype
        return _core.convert(function(*(_core.convert(x, f"u{dtype}") for x in handles)), dtype)

    return run


def kind_for(function: np.ufunc, *operands: object, name: str | None = None) -> Kind:
    kinds = [kind_of(x) for x in operands]
    kind = promotion.computed_in(function, *kinds)
    if kind is None:
        given = " and ".join(map(promotion.describe, kinds))
        raise error(f"{name or function.__name__} does not take {given}; convert with astype first")
    return kind


def arithmetic(function: np.ufunc, name: str, *operands: Any) -> Value:
    """The library's function of that name, in the types of NumPy's."""
    kind = kind_for(function, *operands)
    if kind == "bool":
        name = {"add": "or", "max": "or", "mul": "and", "min": "and"}.get(name, name)
    if kind is not int:
        return compute(native(name), kind, *operands)
    # Indices are known not to be negative, and such a division is much cheaper.
    is_plain = name in ("floor_divide", "remainder") and min(map(bounds_of, operands))[0] >= 0
    run = _unsigned(native(name)) if is_plain else native(name)
    return compute(run, kind, *operands, bounds=_bounds_after(name, operands))


def power(base: Any, exponent: Any) -> Value:
    kind = kind_for(np.power, base, exponent)
    known = None if isinstance(exponent, Value) else float(exponent)
    if known is not None and known < 0 and promotion.is_integer(kind):
        if kind is not int:
            raise error("an integer has no negative power; convert it to a float first")
        kind = float
    if known == 2:
        return compute(lambda x: _core.apply("mul", [x, x]), kind, base)
    name = "pow" if promotion.is_float(kind) else "integer_power"
    return compute(native(name), kind, base, exponent)


def _dtype_to_compare(a: Any, b: Any) -> str | None:
    """Integers are compared exactly. It gives None if no dtype holds both."""
    kinds = kind_of(a), kind_of(b)
    if any(map(promotion.is_float, kinds)):
        return common_dtype(a, b)
    own = [kind for kind in kinds if isinstance(kind, str) and kind != "bool"]
    # An unsigned test of an index is also its bounds check, so a compiler makes only one.
    for dtype in (*own, "int32", "uint64", "int64"):
        if all(promotion.contains(promotion.bounds_of(dtype), bounds_of(x)) for x in (a, b)):
            return dtype
    return None


def compare(name: str, a: Value, b: Any) -> Value:
    relation = getattr(operator, name)
    if dtype := _dtype_to_compare(a, b):
        handle = _core.apply(name, [handle_of(a, dtype), handle_of(b, dtype)])
    elif not isinstance(b, Value) and not 0 <= int(b) < 2**64:
        handle = handle_of(relation(0, int(b)))
    else:
        signed, answer = (a, relation(-1, 0)) if bounds_of(a)[0] < 0 else (b, relation(0, -1))
        unsigned = relation(cast(a, "uint64"), cast(b, "uint64"))
        handle = handle_of(select(signed < 0, answer, unsigned))
    is_weak = kind_of(a) in promotion.WEAK and kind_of(b) in promotion.WEAK
    return Value(bool if is_weak else "bool", handle)


def select(condition: Any, a: Any, b: Any, kind: Kind | None = None) -> Value:
    """It has that kind, or by default the one that NumPy's `where` gives."""
    kind = kind or promotion.common(kind_of(a), kind_of(b))
    test = handle_of(condition, "bool")
    if test.width > 1:
        kind = _own_dtype(kind, a, b)
    if isinstance(kind, str):
        return typed(_core.apply("select", [test, handle_of(a, kind), handle_of(b, kind)]))
    ends = (*bounds_of(a), *bounds_of(b)) if kind is int else INT64
    return compute(
        lambda *both: _core.apply("select", [test, *both]),
        kind,
        a,
        b,
        bounds=(min(ends), max(ends)),
    )
