"""Writes the stubs of the functions that are made from the catalogue.

Run it with the package importable, after a distribution or an argument has changed.
"""

import textwrap
from pathlib import Path

from variate import _source

PACKAGE = Path(__file__).parents[1] / "variate"
NOTICE = "# Written by tools/python/scripts/stubs.py.\n\n"

FUNCTIONS_HEAD = """\
from typing import Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._dtypes import DType
from ._keys import Keys
from ._sampling import Shard, Size

"""

METHODS_HEAD = """\
from typing import Any, Literal

from ._arrays import Device, Parameter, Tensor
from ._dtypes import DType
from ._sampling import Size

class CatalogueMethods:
"""

JAX_HEAD = """\
from typing import Literal

from jax import Array

from .._dtypes import DType
from .._sampling import Shard, Size
from ._keys import AnyKey
from ._sampling import Parameter

"""


def stubs() -> dict[Path, str]:
    texts = {
        "_functions.pyi": FUNCTIONS_HEAD + _source.stubs(_source.FUNCTIONS),
        "_methods.pyi": METHODS_HEAD + textwrap.indent(_source.stubs(_source.METHODS), "    "),
        "jax/_functions.pyi": JAX_HEAD + _source.stubs(_source.JAX_FUNCTIONS),
    }
    return {PACKAGE / name: NOTICE + text.rstrip() + "\n" for name, text in texts.items()}


if __name__ == "__main__":
    for path, text in stubs().items():
        path.write_text(text)
