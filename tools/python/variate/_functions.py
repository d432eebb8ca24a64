"""A function for each distribution. _functions.pyi lists them."""

from . import _core, _source
from ._sampling import sample

_functions = _source.define(_source.FUNCTIONS, "variate", {"fill": _core.fill, "sample": sample})
globals().update(_functions)
__all__ = list(_functions)
