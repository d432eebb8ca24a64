"""A Generator's method for each distribution. _methods.pyi lists them."""

from . import _source
from ._signatures import METHODS

CatalogueMethods = type("CatalogueMethods", (), _source.define(METHODS, "variate", {}))
