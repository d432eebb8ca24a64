"""A function for each distribution. _functions.pyi lists them."""

from .. import _source
from ._sampling import sample

_functions = _source.define(_source.JAX_FUNCTIONS, "variate.jax", {"sample": sample})
globals().update(_functions)
__all__ = list(_functions)
