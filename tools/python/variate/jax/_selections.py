"""`permutation` and `choice`, which also take arrays as those of jax.random do.

They index an array with one draw of `permutation`, `integers`, `discrete` or `choice`.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from .._keys import word
from .._sampling import Size, lengths
from .._selections import check_draws
from . import _functions
from ._keys import AnyKey
from ._partitions import OutSharding, Spec, placed, typed_sharding
from ._sampling import Parameter, gathered


def _count(number: Any, name: str) -> int:
    if isinstance(number, jax.core.Tracer):
        raise ValueError(f"{name} sets a length, so it cannot be traced; make it static")
    return word(number, name)


def permutation(
    key: AnyKey,
    x: Parameter | None = None,
    axis: Any = None,
    independent: bool = False,
    *,
    out_sharding: OutSharding = None,
    **options: Any,
) -> jax.Array:
    """The array `x` in a random order along an axis, or such an order of `range(x)`.

    With `independent`, each slice along that axis has an order of its own. With `n` or `size`, it
    is `variate.permutation`, and so is `permutation(key, n, size)`. `options` are that function's.
    """
    if "n" in options:
        if x is not None:
            raise TypeError("permutation was given both x and n; give one")
        x = options.pop("n")
        options.setdefault("size", None)
    if x is None:
        raise TypeError("permutation needs x, which is an array or a number")
    x = gathered(x)
    rank = np.ndim(x)
    if "size" in options or rank == 0:
        options.setdefault("size", axis)
        return _functions.permutation(key, x, **options, out_sharding=out_sharding)
    along = normalize_axis_index(0 if axis is None else axis, rank)

    def shuffled(array: jax.Array) -> jax.Array:
        rows = jnp.moveaxis(array, along, -1)
        count = rows.shape[-1]
        size = rows.shape if independent else (count,)
        order = _functions.permutation(key, max(count, 1), size, **options)
        if not independent:
            return jnp.take(array, order, along, unique_indices=True, mode="clip")
        return jnp.moveaxis(jnp.take_along_axis(rows, order, -1, mode="clip"), -1, along)

    array = jnp.asarray(x)
    sharding = typed_sharding(array) if out_sharding is None else out_sharding
    result: jax.Array = placed(shuffled, sharding)(array)
    return result


def choice(
    key: AnyKey,
    a: Parameter | None = None,
    shape: Size | None = None,
    replace: bool = True,
    p: Parameter | None = None,
    axis: int = 0,
    *,
    out_sharding: OutSharding = None,
    **options: Any,
) -> jax.Array:
    """Entries of `a` along an axis, or of `range(a)`. The weights `p` need not sum to 1.

    Without `a` it is `variate.choice`, which takes places in `p` without replacement. `options`
    are that function's, and `size` is another name for `shape`.
    """
    if shape is not None and options.get("size") is not None:
        raise TypeError("choice was given both shape and size; give one")
    size = options.pop("size", None)
    size = size if shape is None else shape
    if a is None:
        if p is None:
            raise TypeError("choice needs a population a, or weights p")
        return _functions.choice(key, p=p, size=size, **options, out_sharding=out_sharding)
    arrays = [jnp.asarray(a)] if np.ndim(gathered(a)) > 0 else []
    count = (
        arrays[0].shape[normalize_axis_index(axis, arrays[0].ndim)] if arrays else _count(a, "a")
    )
    size = () if size is None else lengths(size)
    draws = math.prod(size)
    p = gathered(p)
    check_draws(count, draws, replace, p)

    def chosen(*arrays: jax.Array) -> jax.Array:
        if p is not None and replace:
            places = _functions.discrete(key, p, size=size, **options)
        elif p is not None:
            places = _functions.choice(key, p=p, size=draws, **options)
        elif replace:
            places = _functions.integers(key, 0, max(count, 1), size, **options)
        else:
            places = _functions.permutation(key, max(count, 1), draws, **options)
        places = places.reshape(size)
        return jnp.take(arrays[0], places, axis, mode="clip") if arrays else places

    if out_sharding is None and arrays and (typed := typed_sharding(arrays[0])) is not None:
        out_sharding = jax.NamedSharding(typed.mesh, Spec())
    result: jax.Array = placed(chosen, out_sharding)(*arrays)
    return result
