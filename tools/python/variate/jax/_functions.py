"""A function for each distribution. _functions.pyi lists them."""

import jax

from .. import _source
from .._positions import checking_positions
from .._signatures import JAX_FUNCTIONS
from ._eager import sample
from ._keys import AnyKey
from ._partitions import OutSharding
from ._sampling import Parameter

_names = {"sample": sample, "AnyKey": AnyKey, "Array": jax.Array, "Parameter": Parameter}
_names["OutSharding"] = OutSharding
_functions = _source.define(JAX_FUNCTIONS, "variate.jax", _names)
globals().update({name: checking_positions(each) for name, each in _functions.items()})
__all__ = list(_functions)
