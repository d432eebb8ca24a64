"""A Generator's method for each distribution. _methods.pyi lists them."""

from . import _source
from ._shortcuts import shortcut_to
from ._signatures import METHODS

_methods = _source.define(METHODS, "variate", {})
CatalogueMethods = type(
    "CatalogueMethods", (), {name: shortcut_to(name)(each) for name, each in _methods.items()}
)
