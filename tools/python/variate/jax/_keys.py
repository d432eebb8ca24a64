"""Keys as JAX arrays. JAX has no 64-bit types by default, so a key is four words of uint32."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from .._arrays import host_values
from .._keys import Key, key_array, key_of_seed, word
from . import _calls

AnyKey = Key | Sequence[Key] | jax.Array | NDArray[Any]
Data = SupportsIndex | Sequence[int] | NDArray[Any] | jax.Array


def _halves(words: Any) -> jax.Array:
    """Integers as pairs of uint32 on a new axis. NumPy splits its own, as JAX would truncate."""
    if not isinstance(words, jax.Array):
        return jnp.asarray(np.array(words[..., None], np.uint64, order="C").view(np.uint32))
    low = words.astype(jnp.uint32)
    high = (words >> 32).astype(jnp.uint32) if words.dtype.itemsize == 8 else jnp.zeros_like(low)
    return jnp.stack([low, high], axis=-1)


def _key_data(keys: Any) -> jax.Array:
    """The words of JAX's keys: two in JAX's order, with the high half first, or four in ours."""
    words = jax.random.key_data(keys)
    if words.ndim != keys.ndim + 1 or words.shape[-1] > 4:
        raise ValueError(
            f"a key of JAX's {jax.random.key_impl(keys)} is no row of up to 128 bits; make one "
            "with variate.jax.key"
        )
    if words.shape[-1] == 2:
        return words
    words = jnp.pad(words, [(0, 0)] * keys.ndim + [(0, 4 - words.shape[-1])])
    # An rbg key holds its seed twice, which so gives the stream 0.
    seed, rest = words[..., 1::-1], words[..., :1:-1]
    return jnp.concatenate([seed, seed ^ rest], axis=-1)


def _from_seed(seed: Any) -> jax.Array:
    """A negative one is widened to 64 bits, as on the host."""
    low, high = _halves(seed)
    if seed.dtype.itemsize < 8:
        high = jnp.where(seed < 0, ~high, high)
    return jnp.stack([low, high, jnp.uint32(0), jnp.uint32(0)])


def key(source: SupportsIndex | np.random.SeedSequence | AnyKey) -> jax.Array:
    """A key that can be traced, from a seed, any form of Variate's keys, or keys of jax.random.

    A seed may be traced too. `jax.random.key(seed)` stands for `variate.Key(seed)`.
    """
    if isinstance(source, int | np.integer | np.random.SeedSequence):
        source = key_of_seed(source)
    words: Any = key_array(source) if isinstance(source, Key | list | tuple) else source
    if not isinstance(words, jax.Array | np.ndarray):
        raise TypeError(f"key must be a variate.Key or an array, not {type(source).__name__}")
    if jnp.issubdtype(words.dtype, jax.dtypes.prng_key):
        words = _key_data(words)
    if words.ndim == 0 and jnp.issubdtype(words.dtype, jnp.integer):
        return _from_seed(words) if isinstance(words, jax.Array) else key(words.item())
    if words.dtype.name in ("uint64", "int64") and words.shape[-1:] == (2,):
        return _halves(words).reshape(*words.shape[:-1], 4)
    if words.dtype != jnp.uint32 or words.shape[-1:] not in ((2,), (4,)):
        raise ValueError(
            f"an array of {words.dtype} with the shape {words.shape} holds no key; make one with "
            "variate.jax.key or jax.random.key"
        )
    if words.shape[-1] == 2:
        return jnp.concatenate([words[..., ::-1], jnp.zeros_like(words)], axis=-1)
    return jnp.asarray(words)


def _pairs(data: Any) -> jax.Array:
    if isinstance(data, int):
        data = np.uint64(word(data, "data"))
    elif isinstance(data, list | tuple) and data:
        if any(isinstance(item, jax.Array) for item in jax.tree.leaves(data)):
            return jnp.stack([_pairs(item) for item in data])
        data = host_values(data, "data")
    if not isinstance(data, jax.Array):
        data = np.asarray(data)
    if not jnp.issubdtype(data.dtype, jnp.integer):
        raise TypeError(f"data must be an integer, not {data.dtype}")
    if isinstance(data, np.ndarray):
        word(data.min(initial=0), "data")
    return _halves(data)


def fold_in(keys: AnyKey, data: Data) -> jax.Array:
    """`Key.fold_in`, where either may be traced. Arrays of them broadcast.

    Data in a JAX array is not checked: it counts as unsigned, in 32 bits unless it has 64.
    """
    return _calls.derive(key(keys), _pairs(data), "fold_in")


def split(keys: AnyKey, count: int = 2) -> jax.Array:
    """`Key.split`, along a new axis after those of the keys."""
    places = jnp.arange(word(count, "count"), dtype=jnp.uint32)
    return _calls.derive(key(keys)[..., None, :], _pairs(places), "split")
