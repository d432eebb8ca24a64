"""A function for each distribution. _functions.pyi lists them."""

from . import _core, _source
from ._habits import checking_positions
from ._sampling import sample

_functions = _source.define(_source.FUNCTIONS, "variate", {"fill": _core.fill, "sample": sample})
globals().update({name: checking_positions(each) for name, each in _functions.items()})
__all__ = list(_functions)
