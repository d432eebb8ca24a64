"""A complex array is drawn as a real one with a last axis of two parts."""

import math
import sys
from typing import Any

import numpy as np

from . import _arrays, _core, _dtypes, _keys, _sampling
from ._catalogue import ENGINES, FAMILIES

PARTS = {"complex64": "float32", "complex128": "float64"}


def is_asked_for(dtype: Any, out: Any) -> bool:
    if out is None:
        return dtype is not None and _part_of(dtype) is not None
    dtype = getattr(out, "dtype", None)
    return getattr(dtype, "kind", None) == "c" or getattr(dtype, "is_complex", False) is True


def _part_of(dtype: Any) -> Any:
    """The dtype of the parts, in the same framework, or None if it is not complex."""
    if _dtypes.is_torch_dtype(dtype):
        return dtype.to_real() if dtype.is_complex else None
    try:
        known = np.dtype(dtype)
    except (TypeError, ValueError):
        return None
    return PARTS.get(known.name) if known.kind == "c" and known.isnative else None


def _as_array(value: Any) -> Any:
    return value if hasattr(value, "__dlpack__") else np.asarray(value)


def _as_parts(array: Any) -> Any:
    if _arrays.framework_of(array) == "torch":
        return sys.modules["torch"].view_as_real(array)
    return array[..., None].view(array.real.dtype)


def _joined(parts: Any) -> Any:
    if _arrays.framework_of(parts) == "torch":
        return sys.modules["torch"].view_as_complex(parts)
    return parts.view(f"c{2 * parts.itemsize}")[..., 0]


def _for_both(value: Any, factor: float = 1) -> Any:
    if isinstance(value, int | float):
        return value if factor == 1 else value * factor
    array = _as_array(value)[..., None]
    if factor == 1:
        return array
    if _arrays.framework_of(array) == "torch":
        return array.double() * factor
    return array.astype(float) * factor


def _mean(loc: Any) -> Any:
    if isinstance(loc, int | float | complex):
        return loc.real if loc.real == loc.imag else [loc.real, loc.imag]
    array = _as_array(loc)
    if _arrays.framework_of(array) == "torch":
        return _as_parts(array.to(sys.modules["torch"].complex128).resolve_conj())
    return _as_parts(array.astype(complex))


def _params_of_parts(family: int, params: tuple[Any, ...]) -> tuple[Any, ...]:
    name = FAMILIES[family]["name"]
    if name == "normal":
        return (_mean(params[0]), _for_both(params[1], math.sqrt(0.5)), *params[2:])
    if name == "uniform":
        return (_for_both(params[0]), _for_both(params[1]), *params[2:])
    raise ValueError(
        f"{name} has no complex values; use normal or uniform, or fill the two parts of the array"
    )


def _options_of_parts(options: "_sampling.Options") -> "_sampling.Options":
    first, shard, engine, precision = options
    if ENGINES[_core.engine_name(options)]["quasi"]:
        raise ValueError(f"{engine} gives real points; draw two dimensions for each complex one")
    if shard is not None:
        shard = _sampling.Shard((*shard[0], 2), (*shard[1], 0))
    return 2 * _keys.word(first, "first"), shard, engine, precision


def sample(
    family: int,
    key: object,
    params: tuple[Any, ...],
    size: Any,
    dtype: Any,
    device: object,
    out: Any,
    options: "_sampling.Options",
    status: Any,
) -> object:
    of_parts, options = _params_of_parts(family, params), _options_of_parts(options)
    part = None if dtype is None else _part_of(dtype)
    if size is not None:
        size = (*_sampling.lengths(size), 2)
    if out is not None:
        if dtype is not None and part is None:
            raise ValueError(f"dtype is {dtype}, but out is {out.dtype}; give one")
        if getattr(out, "is_conj", bool)():
            raise ValueError("out is a lazily conjugated view; call resolve_conj() on it")
        parts = _as_parts(out)
        _sampling.sample(family, key, of_parts, size, part, device, parts, options, status, None)
        return out
    if size is None and options[1] is None:
        outline = (*(_core.Placeholder(np.shape(each)) for each in params[:2]), *params[2:])
        size = (*_core.output_shape(family, outline, None, _keys.shape_of(key)), 2)
    return _joined(
        _sampling.sample(family, key, of_parts, size, part, device, None, options, status, None)
    )
