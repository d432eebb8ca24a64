"""The library's description of its distributions and engines, as `variate list --json` has it."""

import difflib
import json
import threading
from collections.abc import Callable
from typing import TypedDict

from . import _core


class ParamInfo(TypedDict):
    name: str
    meaning: str
    range: str
    rank: int
    choices: list[str]
    default: float | str | None
    needs_host: bool
    optional: bool
    is_length: bool


class Family(TypedDict):
    name: str
    parameters: list[ParamInfo]
    summary: str
    support: str
    method: str
    limits: str
    sample: str
    dtypes: list[str]
    default_dtype: str
    discrete: bool


_listing = json.loads(_core.catalogue_json())
FAMILIES: list[Family] = _listing["distributions"]
# That of every Law follows the catalogue's.
LAW_FAMILY = len(FAMILIES) - 1
ENGINES = {engine["name"]: engine for engine in _listing["engines"]}
DEFAULT_ENGINE: str = next(name for name, engine in ENGINES.items() if engine["default"])
PLACES = {family["name"]: place for place, family in enumerate(FAMILIES[:LAW_FAMILY])}
_adding = threading.Lock()


def add_family(
    name: str, summary: str, params: list[tuple[str, str, float | None]], words: int, body: object
) -> int:
    """Adds one that is written in Python, and gives its place. A parameter is a name, a range and
    a default."""
    place = register(*_core.add_family(name, summary, params, words, body))
    for info, (_, _, default) in zip(FAMILIES[place]["parameters"], params, strict=True):
        info["default"] = default
    return place


def register(place: int, listing: str) -> int:
    """Lists a family that the compiled module has added."""
    entry: Family = json.loads(listing)["distributions"][0]
    with _adding:  # A thread with a later place may come first.
        FAMILIES.extend([entry] * (place + 1 - len(FAMILIES)))
        FAMILIES[place] = entry
    return place


def label_of(family: int) -> str:
    """The name by which XLA's custom call finds it."""
    name = FAMILIES[family]["name"]
    return name if family <= LAW_FAMILY else f"{name}#{family}"


def place_of(distribution: str | Callable[..., object]) -> int:
    """From a distribution's name, or its function."""
    if hasattr(distribution, "_place"):
        return int(distribution._place())
    name = distribution if isinstance(distribution, str) else distribution.__name__
    if name not in PLACES:
        near = difflib.get_close_matches(name, PLACES, n=1)
        cure = f"did you mean {near[0]!r}?" if near else "see variate.distributions()"
        raise ValueError(f"there is no distribution {name!r}; {cure}")
    return PLACES[name]


def in_order(family: int, named: dict[str, object]) -> tuple[object, ...]:
    """An item for each parameter, which is None for the default."""
    names = [param["name"] for param in FAMILIES[family]["parameters"]]
    if unknown := named.keys() - names:
        raise TypeError(
            f"{FAMILIES[family]['name']} has no parameter {min(unknown)!r}; "
            f"it has {', '.join(names) or 'none'}"
        )
    return tuple(named.get(name) for name in names)
