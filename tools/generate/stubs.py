"""Writes the type stubs of the functions that are made from the catalogue.

The build runs it, with the folder of the package that it has built.
"""

import importlib
import json
import sys
import textwrap
from pathlib import Path
from typing import Any

FUNCTIONS_HEAD = """\
from typing import Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._dtypes import DType
from ._keys import Keys
from ._sampling import Shard, Size

"""

METHODS_HEAD = """\
# mypy: disable-error-code="override"
from typing import Any, Literal

import numpy as np

from ._arrays import Device, Parameter, Tensor
from ._dtypes import DType
from ._sampling import Size

class CatalogueMethods(np.random.Generator):
"""

JAX_HEAD = """\
from typing import Any, Literal

from jax import Array

from .._dtypes import DType
from .._sampling import Shard, Size
from ._keys import AnyKey
from ._partitions import OutSharding
from ._sampling import Parameter

"""

DRAWS_HEAD = """\
from typing import Any

from .._dtypes import DType

class CatalogueDraws:
"""


def draw_stub(entry: dict[str, Any]) -> str:
    """A method of RandomStream. To a type checker, a traced value is a plain number."""
    usual = [p for p in entry["parameters"] if not p["choices"] and not p["optional"]]
    others = [p for p in entry["parameters"] if p not in usual]
    first, last = ("".join(f"{p['name']}: Any = ..., " for p in some) for some in (usual, others))
    result = "int" if entry["discrete"] else "float"
    return f"    def {entry['name']}(self, {first}*, {last}dtype: DType = ...) -> {result}: ...\n"


def main() -> None:
    package = Path(sys.argv[1])
    # Without the package itself, which needs NumPy.
    sys.path.append(str(package))
    entries = json.loads(importlib.import_module("_core").catalogue_json())["distributions"]
    signatures = importlib.import_module("_signatures")

    def stubs(form: object) -> str:
        return "".join(
            signatures.stub(entry, form) for entry in entries if entry["name"] != "table"
        )

    methods = textwrap.indent(stubs(signatures.METHODS), "    ")
    (package / "_functions.pyi").write_text(FUNCTIONS_HEAD + stubs(signatures.FUNCTIONS))
    (package / "_methods.pyi").write_text(METHODS_HEAD + methods)
    (package / "jax/_functions.pyi").write_text(JAX_HEAD + stubs(signatures.JAX_FUNCTIONS))
    draws = [draw_stub(e) for e in entries if e["sample"] == "scalar" and e["name"] != "table"]
    (package / "_lang/stream_methods.pyi").write_text(DRAWS_HEAD + "".join(draws))


if __name__ == "__main__":
    main()
