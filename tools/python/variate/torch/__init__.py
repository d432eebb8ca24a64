"""PyTorch's random operators from a key, initialisers, and a dropout that stores no mask."""

from . import _draws, _maps  # noqa: F401 (They define the operators.)
from ._dropout import Dropout, dropout
from ._init import (
    fill_,
    kaiming_normal_,
    kaiming_uniform_,
    normal_,
    orthogonal_,
    trunc_normal_,
    uniform_,
    xavier_normal_,
    xavier_uniform_,
)
from ._keys import key_tensor
from ._seeded import seeded

__all__ = [
    "Dropout",
    "dropout",
    "fill_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "key_tensor",
    "normal_",
    "orthogonal_",
    "seeded",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
]
