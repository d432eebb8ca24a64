"""The derivatives of a draw, for any framework. The library derives each as a distribution."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._catalogue import FAMILIES, PLACES, register

Params: TypeAlias = tuple[Any, ...]
# Samples a family with the key, the shape, the dtype and the options of the draw.
Redraw: TypeAlias = Callable[[int, Params], Any]

FACTOR = "derivative_factor"
DIRICHLET = PLACES["dirichlet"]


class Rule(NamedTuple):
    """The derivative with respect to one parameter."""

    family: int
    sources: tuple[int, ...]
    """The places of the draw's parameters that it takes."""
    has_factor: bool
    """Whether a last parameter multiplies its values."""
    is_one: bool

    def sample(self, redraw: Redraw, params: Params, factor: object = 1.0) -> Any:
        own = tuple(params[place] for place in self.sources)
        return redraw(self.family, (*own, factor) if self.has_factor else own)


@functools.cache
def rule_for(family: int, place: int) -> Rule:
    """Raises a ValueError if a built-in has none. That of a user's sampler comes with its trace."""
    listed, is_one = _core.add_derivative(family, place)
    derived = register(*listed)
    # A derivative's own factor is renamed in its derivative.
    places = {
        f"{FACTOR}_{k}" if info["name"] == FACTOR else info["name"]: k
        for k, info in enumerate(FAMILIES[family]["parameters"])
    }
    names = [info["name"] for info in FAMILIES[derived]["parameters"]]
    sources = tuple(places[name] for name in names if name != FACTOR)
    return Rule(derived, sources, FACTOR in names, is_one)


def is_constant(family: int, dtype: str) -> bool:
    """Whether a draw is an index, a count of integers or a mask, which gradients pass by."""
    return "float" not in dtype or FAMILIES[family]["default_dtype"] == "bool"


def in_part(family: int, params: Params, shape: Sequence[int], origin: Sequence[int]) -> Params:
    """Cuts parameters that cover the whole of a sharded array down to its part of that shape."""

    def cut(value: Any, rank: int) -> Any:
        lengths = getattr(value, "shape", ())[::-1]
        slices = [
            slice(None) if k < rank or length in (1, size) else slice(start, start + size)
            for k, (length, size, start) in enumerate(
                zip(lengths, shape[::-1], origin[::-1], strict=False)
            )
        ]
        return value if all(each == slice(None) for each in slices) else value[*slices[::-1]]

    infos = FAMILIES[family]["parameters"]
    return tuple(cut(value, info["rank"]) for value, info in zip(params, infos, strict=True))


def push_forward(redraw: Redraw, family: int, params: Params, place: int, tangent: Any) -> Any:
    """The draw's tangent for that of one parameter. It may have yet to be broadcast."""
    rule = rule_for(family, place)
    if rule.is_one:
        return tangent
    moved = rule.sample(redraw, params) * tangent
    if family == DIRICHLET:
        shares = redraw(family, params)
        return shares * (moved - (shares * moved).sum(-1)[..., None])
    return moved


def pull_back(redraw: Redraw, family: int, params: Params, place: int, gradient: Any) -> Any:
    """A parameter's gradient for that of the draw. It has yet to be summed to its shape."""
    rule = rule_for(family, place)
    if rule.is_one:
        return gradient
    if family == DIRICHLET:
        shares = redraw(family, params)
        gradient = shares * (gradient - (shares * gradient).sum(-1)[..., None])
    if rule.has_factor:
        return rule.sample(redraw, params, gradient)
    return rule.sample(redraw, params) * gradient
