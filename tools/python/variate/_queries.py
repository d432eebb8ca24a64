"""Lists of devices, distributions and engines, a fill's source, and its status."""

from collections.abc import Callable
from typing import NamedTuple

from . import _core, _dtypes
from ._arrays import Tensor
from ._catalogue import ENGINES, PLACES, in_order, place_of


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


def emit(
    distribution: str | Callable[..., object],
    target: str,
    *,
    dtype: _dtypes.DType | None = None,
    architecture: str = "",
    engine: str | None = None,
    math: str = "exact",
    **params: object,
) -> str | bytes:
    """The kernel that fills an array, as text, or as bytes for the target "spirv".

    The targets are ir, cuda, ptx, hip, amdgcn, wgsl, spirv, spirv-asm, llvm and asm. None needs its
    device, but ptx, amdgcn and asm need their compilers.
    """
    family = place_of(distribution)
    options = (0, None, engine, math)
    if dtype is None:
        short_name = _core.default_dtype(family, options)
    else:
        short_name = _dtypes.SHORT_NAMES[_dtypes.name_of(dtype)]
    source = _core.emit(family, in_order(family, params), short_name, options, target, architecture)
    return source if target == "spirv" else source.decode()


def check_status(status: Tensor, distribution: str | Callable[..., object]) -> None:
    """Waits for the fills that were given this `status`, all of one distribution.

    If any met a bad parameter, it clears the status and raises a ValueError that names it.
    """
    _core.check_status(place_of(distribution), status)
