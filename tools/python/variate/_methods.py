"""A Generator's method for each distribution. _methods.pyi lists them."""

import numpy as np

from . import _core, _source
from ._shortcuts import shortcut_to
from ._signatures import METHODS

_methods = _source.define(METHODS, "variate", {})
CatalogueMethods = type(
    "CatalogueMethods",
    (np.random.Generator,),
    {name: shortcut_to(name)(each) for name, each in _methods.items()},
)
_core.allow_object_new(CatalogueMethods)
