"""Variate's functions inside jax.jit, on the CPU and on CUDA.

Keys and parameters may be traced, and the values are those of `variate`'s own functions.
"""

from ._functions import *  # noqa: F403
from ._keys import fold_in as fold_in
from ._keys import key as key
from ._keys import split as split
from ._selections import choice as choice
from ._selections import permutation as permutation  # type: ignore[assignment]
