"""Lists of devices, distributions and engines, and a fill's status."""

from collections.abc import Callable
from typing import NamedTuple

from . import _core
from ._arrays import Tensor
from ._catalogue import ENGINES, PLACES, place_of


class DeviceInfo(NamedTuple):
    name: str
    description: str
    problem: str
    """Why it cannot be used, and how to fix that. Empty if it can."""


def devices() -> list[DeviceInfo]:
    """Every device, and every back end that has none, with the reason."""
    return [DeviceInfo(*entry) for entry in _core.devices()]


def distributions() -> list[str]:
    """The name of each distribution, which is also a function of this package."""
    return list(PLACES)


def engines() -> list[str]:
    """What `engine` may be, with the default first."""
    return list(ENGINES)


def check_status(status: Tensor, distribution: str | Callable[..., object]) -> None:
    """Waits for the fills that were given this `status`, all of one distribution.

    If any met a bad parameter, it clears the status and raises a ValueError that names it.
    """
    _core.check_status(place_of(distribution), status)
