"""Initialisers that understand DTensor, and a dropout that stores no mask."""

from . import _draws, _maps  # noqa: F401 (They define the operators.)
from ._dropout import Dropout, dropout
from ._init import (
    fill_,
    kaiming_normal_,
    kaiming_uniform_,
    normal_,
    trunc_normal_,
    uniform_,
    xavier_normal_,
    xavier_uniform_,
)
from ._keys import key_tensor

__all__ = [
    "Dropout",
    "dropout",
    "fill_",
    "kaiming_normal_",
    "kaiming_uniform_",
    "key_tensor",
    "normal_",
    "trunc_normal_",
    "uniform_",
    "xavier_normal_",
    "xavier_uniform_",
]
