"""A function for each distribution. _functions.pyi lists them."""

import functools
import inspect
import itertools
from collections.abc import Callable

import jax
import numpy as np

from .. import _source
from .._catalogue import FAMILIES, PLACES
from ._keys import AnyKey
from ._sampling import Parameter, sample


def _refusing_shapes(function: Callable[..., jax.Array]) -> Callable[..., jax.Array]:
    """jax.random takes a shape where these functions take a parameter."""
    arguments = inspect.signature(function).parameters.values()
    positional = [each.name for each in arguments if each.kind is each.POSITIONAL_OR_KEYWORD]
    names = list(itertools.takewhile(lambda name: name != "size", positional[1:]))
    params = FAMILIES[PLACES[function.__name__]]["params"]
    vectors = {param["name"] for param in params if param["rank"] > 0}

    @functools.wraps(function)
    def checked(*given: object, **named: object) -> jax.Array:
        for name, value in zip(names, given[1:], strict=False):
            if name in vectors or not isinstance(value, tuple):
                continue
            if all(isinstance(n, int | np.integer) for n in value):
                raise TypeError(
                    f"{function.__name__} takes {name} where it was given {value}; write "
                    f"size={value} for a shape, or else {name}={value}"
                )
        return function(*given, **named)

    return checked


_names = {"sample": sample, "AnyKey": AnyKey, "Array": jax.Array, "Parameter": Parameter}
_functions = _source.define(_source.JAX_FUNCTIONS, "variate.jax", _names)
globals().update({name: _refusing_shapes(each) for name, each in _functions.items()})
__all__ = list(_functions)
