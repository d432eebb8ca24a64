"""Defines a Python function for each entry of the catalogue.

The functions are compiled as the package is imported, as those of a dataclass are. So a new
distribution needs no Python.
"""

import linecache
import re
from collections.abc import Iterable
from typing import Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._catalogue import FAMILIES, PLACES
from ._dtypes import LONG_NAMES, DType
from ._keys import Keys
from ._sampling import Shard, Size
from ._signatures import PACKED_OPTIONS, Form, docstring, heading

# What the annotations refer to.
TYPES = {
    "Any": Any,
    "Device": Device,
    "DType": DType,
    "Keys": Keys,
    "Literal": Literal,
    "Parameter": Parameter,
    "Shard": Shard,
    "Size": Size,
    "Tensor": Tensor,
}
# The catalogue says "f64" where a user of Python expects "float64".
SHORT_DTYPE = re.compile(rf"\b({'|'.join(LONG_NAMES)})\b")


def _define(
    places: Iterable[int], form: Form, module: str, names: dict[str, object]
) -> dict[str, Any]:
    families = {place: FAMILIES[place] for place in places}
    source = "from __future__ import annotations\n"
    for place, family in families.items():
        params = "(" + "".join(f"{param['name']}, " for param in family["parameters"]) + ")"
        log_prob = "log_prob" if family["sample"] == "pick" else "None"
        body = form.body.format(
            family=place, params=params, options=PACKED_OPTIONS, log_prob=log_prob
        )
        source += f"{heading(family, form)} {body}\n"
    file_name = f"<{module}: {form.first.name}, from {min(families)}>"
    linecache.cache[file_name] = (len(source), None, source.splitlines(keepends=True), file_name)
    scope: dict[str, Any] = {"__name__": module, **TYPES, **names}
    exec(compile(source, file_name, "exec"), scope)
    for family in families.values():
        text = docstring(family, form)
        scope[family["name"]].__doc__ = SHORT_DTYPE.sub(lambda name: LONG_NAMES[name[0]], text)
    return {family["name"]: scope[family["name"]] for family in families.values()}


def define(form: Form, module: str, names: dict[str, object]) -> dict[str, Any]:
    """The catalogue's functions by name. `names` holds what the form's body and types refer to."""
    return _define(PLACES.values(), form, module, names)


def define_one(family: int, form: Form, module: str, names: dict[str, object]) -> Any:
    """The function of a family that is not in the catalogue."""
    return _define([family], form, module, names)[FAMILIES[family]["name"]]
