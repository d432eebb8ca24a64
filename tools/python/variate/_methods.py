"""A Generator's method for each distribution. _methods.pyi lists them."""

from . import _source

CatalogueMethods = type("CatalogueMethods", (), _source.define(_source.METHODS, "variate", {}))
