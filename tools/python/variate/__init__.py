"""Random numbers that are the same bits on every device and in every shard.

    variate.normal(variate.Key(42), loc=0, scale=1, size=(3, 4), dtype="float32")
    variate.uniform(key, out=tensor)    # NumPy, PyTorch or CuPy, on its device and stream
    variate.Generator(42).integers(10, size=5)

`variate.torch` and `variate.jax` are imported by name, since they need those frameworks.
"""

import os as _os
import typing as _typing

from . import _core, _imports
from ._arrays import Array as Array
from ._bit_generator import BitGenerator as BitGenerator
from ._functions import *  # noqa: F403
from ._generator import Generator as Generator
from ._generator import default_rng as default_rng
from ._inspection import emit as emit
from ._keys import Key as Key
from ._keys import advance as advance
from ._keys import fold_in as fold_in
from ._keys import key_array as key_array
from ._laws import Law as Law
from ._queries import DeviceInfo as DeviceInfo
from ._queries import check_status as check_status
from ._queries import devices as devices
from ._queries import distributions as distributions
from ._queries import engines as engines
from ._sampling import Shard as Shard

__version__ = _core.version

# It keeps `torch` and `jax` out of a star import. Type checkers go by the imports above instead.
if not _typing.TYPE_CHECKING:
    __all__ = [name for name in dir() if not name.startswith("_")]

# Pickles store these names, so they must not depend on how the package is divided.
Key.__module__ = Generator.__module__ = Shard.__module__ = Array.__module__ = Law.__module__ = (
    __name__
)
BitGenerator.__module__ = __name__

# They hold plain data, so torch.load may make them without `weights_only=False`.
_imports.when_imported(
    "torch",
    lambda torch: torch.serialization.add_safe_globals([Key, Generator, BitGenerator, Shard]),
)

_os.register_at_fork(
    before=_core.before_fork,
    after_in_parent=_core.after_fork_in_parent,
    after_in_child=_core.after_fork_in_child,
)
