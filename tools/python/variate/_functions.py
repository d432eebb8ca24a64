"""A function for each distribution. _functions.pyi lists them."""

from . import _core, _source
from ._positions import checking_positions
from ._sampling import sample
from ._signatures import FUNCTIONS

_functions = _source.define(FUNCTIONS, "variate", {"fill": _core.fill, "sample": sample})
globals().update({name: checking_positions(each) for name, each in _functions.items()})
__all__ = list(_functions)
