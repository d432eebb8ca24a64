"""The library's own description of each distribution."""

import difflib
from collections.abc import Callable

from . import _core

FAMILIES = _core.catalogue()
PLACES = {family["name"]: place for place, family in enumerate(FAMILIES)}


def place_of(distribution: str | Callable[..., object]) -> int:
    """From a distribution's name, or its function."""
    name = distribution if isinstance(distribution, str) else distribution.__name__
    if name not in PLACES:
        near = difflib.get_close_matches(name, PLACES, n=1)
        cure = f"did you mean {near[0]!r}?" if near else "see variate.distributions()"
        raise ValueError(f"there is no distribution {name!r}; {cure}")
    return PLACES[name]


def in_order(family: int, named: dict[str, object]) -> tuple[object, ...]:
    """An item for each parameter, which is None for the default."""
    names = [param["name"] for param in FAMILIES[family]["params"]]
    if unknown := named.keys() - names:
        raise TypeError(
            f"{FAMILIES[family]['name']} has no parameter {min(unknown)!r}; "
            f"it has {', '.join(names) or 'none'}"
        )
    return tuple(named.get(name) for name in names)
