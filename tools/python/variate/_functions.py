"""A function for each distribution. _functions.pyi lists them."""

from . import _source
from ._positions import checking_positions
from ._sampling import sample
from ._shortcuts import shortcut_to
from ._signatures import FUNCTIONS

_functions = _source.define(FUNCTIONS, "variate", {"sample": sample})
globals().update(
    {name: shortcut_to(name)(checking_positions(each)) for name, each in _functions.items()}
)
__all__ = list(_functions)
