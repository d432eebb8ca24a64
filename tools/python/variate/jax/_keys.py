"""Keys as JAX arrays. JAX has no 64-bit types by default, so a key is four words of uint32."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np

from .._keys import Key, key_array, word
from . import _calls

AnyKey = Key | Sequence[Key] | jax.Array


def key(source: int | AnyKey) -> jax.Array:
    """A key that can be traced, from a seed, a Key, a list of them, or keys of jax.random.

    `jax.random.key(seed)` stands for `variate.Key(seed)`.
    """
    if isinstance(source, int):
        source = Key(source)
    if isinstance(source, Key | list | tuple):
        return jnp.asarray(key_array(source).view(np.uint32))
    if not isinstance(source, jax.Array | np.ndarray):
        raise TypeError(f"key must be a variate.Key or an array, not {type(source).__name__}")
    words = jnp.asarray(source)
    if jnp.issubdtype(words.dtype, jax.dtypes.prng_key):
        words = jax.random.key_data(words)
    if words.dtype != jnp.uint32 or words.shape[-1:] not in ((2,), (4,)):
        raise ValueError(
            f"an array of {words.dtype} with the shape {words.shape} holds no key; make one with "
            "variate.jax.key or jax.random.key"
        )
    if words.shape[-1] == 2:
        return jnp.concatenate([words[..., ::-1], jnp.zeros_like(words)], axis=-1)
    return words


def _pairs(data: int | jax.Array) -> jax.Array:
    if isinstance(data, int):
        return jnp.asarray(np.array([word(data, "data")], np.uint64).view(np.uint32))
    data = jnp.asarray(data)
    if not jnp.issubdtype(data.dtype, jnp.integer):
        raise TypeError(f"data must be an integer, not {data.dtype}")
    low = data.astype(jnp.uint32)
    high = (data >> 32).astype(jnp.uint32) if data.dtype.itemsize == 8 else jnp.zeros_like(low)
    return jnp.stack([low, high], axis=-1)


def fold_in(keys: AnyKey, data: int | jax.Array) -> jax.Array:
    """`Key.fold_in`, where either may be traced. Arrays of them broadcast."""
    return _calls.derive(key(keys), _pairs(data), "fold_in")


def split(keys: AnyKey, count: int = 2) -> jax.Array:
    """`Key.split`, along a new axis after those of the keys."""
    places = jnp.arange(word(count, "count"), dtype=jnp.uint32)
    return _calls.derive(key(keys)[..., None, :], _pairs(places), "split")
